# shellcheck shell=bash
# The PyTorch backend on other versions of PyTorch, and under libraries of models.

# torch_tests NAME REQUIREMENTS ARGUMENT...: installs those from PyPI, and runs the backend's tests.
torch_tests() {
    local requirements
    read -ra requirements <<<"pytest expecttest hypothesis matplotlib scipy $2"
    "$WORK/$1/bin/python" -m pip install -q --disable-pip-version-check "${requirements[@]}" >&2
    "$WORK/$1/bin/python" -m pytest -q -p no:cacheprovider "${@:3}"
}

verify_pytorch() {
    from_conda oldest-torch pytorch-cpu=2.9 numpy
    from_pypi later-torch 'torch==2.14.*' numpy
    from_pypi newest-torch 'torch==2.16.*' numpy
    check "pytorch: 2.9" torch_tests oldest-torch '' python/tests/torch
    check "pytorch: 2.14" torch_tests later-torch '' python/tests/torch/test_digests.py
    check "pytorch: 2.16" torch_tests newest-torch '' python/tests/torch
}

verify_models() {
    from_conda models "pytorch-cpu=$TORCH_VERSION" 'torchvision=*=cpu*' numpy
    check models torch_tests models 'transformers timm keras onnx onnxscript opt_einsum' \
        python/tests/torch -m models
}
