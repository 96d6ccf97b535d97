"""Small configurations of well-known models, with random weights."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

BATCH, TOKENS, VOCABULARY = 3, 11, 99

# A configuration takes those of these that it has.
SMALL = {
    **dict.fromkeys(
        [
            "hidden_size",
            "d_model",
            "n_embd",
            "embedding_size",
            "dim",
            "projection_dim",
            "word_embed_proj_dim",
            "pooler_hidden_size",
        ],
        32,
    ),
    **dict.fromkeys(
        [
            "intermediate_size",
            "d_ff",
            "d_inner",
            "ffn_dim",
            "hidden_dim",
            "encoder_ffn_dim",
            "decoder_ffn_dim",
            "moe_intermediate_size",
            "shared_expert_intermediate_size",
        ],
        40,
    ),
    **dict.fromkeys(
        [
            "num_hidden_layers",
            "num_layers",
            "num_decoder_layers",
            "encoder_layers",
            "decoder_layers",
        ],
        2,
    ),
    **dict.fromkeys(
        ["num_attention_heads", "encoder_attention_heads", "decoder_attention_heads"], 4
    ),
    **dict.fromkeys(["num_experts", "num_local_experts", "n_routed_experts"], 4),
    **dict.fromkeys(["head_dim", "d_kv", "d_head", "rotary_dim", "patch_size"], 8),
    **{"num_key_value_heads": 2, "num_experts_per_tok": 2, "vocab_size": VOCABULARY},
    **{"image_size": 32, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2},
}

TEXT = """
    albert bert bloom cohere convbert deberta deberta-v2 distilbert electra falcon gemma gemma2
    gemma3_text gpt2 gpt_bigcode gpt_neox gpt_oss gptj granite llama mamba mistral mixtral
    mobilebert modernbert mpnet olmo2 olmoe opt phi phi3 qwen2 qwen2_moe qwen3 qwen3_moe roberta
    roformer fnet stablelm starcoder2 xlm-roberta clip_text_model
"""
TRANSLATION = "bart marian mbart pegasus t5"
VISION = "beit clip_vision_model convnext deit dinov2 resnet segformer siglip_vision_model swin vit"
SPEECH = "hubert wav2vec2 whisper"
TRANSFORMERS = f"{TEXT} {TRANSLATION} {VISION} {SPEECH}".split()

_STAGES = {"hidden_sizes": [8, 16, 40, 32], "depths": [1, 1, 1, 1], "patch_size": 4}
_WAVES = {"conv_dim": [16] * 7, "mask_time_length": 2}
OPTIONS: dict[str, dict[str, Any]] = {
    **dict.fromkeys(
        ["convnext", "resnet"], _STAGES | dict.fromkeys(["hidden_size", "num_hidden_layers"])
    ),
    **dict.fromkeys(["hubert", "wav2vec2"], _WAVES),
    "dinov2": {"image_size": 48},  # so that its positions are resized
    "segformer": _STAGES | {"num_attention_heads": [1, 2, 5, 8]},
    "swin": {
        "embed_dim": 8,
        "depths": [2, 2],
        "num_heads": [2, 2],
        "window_size": 2,
        "num_attention_heads": None,
        "num_hidden_layers": None,
        "num_layers": None,
    },
    "whisper": {"max_source_positions": 25, "decoder_start_token_id": 1},
    "falcon": {"head_dim": None},
}

TIMM = """
    convnext_atto deit_tiny_patch16_224 efficientnet_b0 mixnet_s mobilenetv3_small_050
    mobilevit_xxs poolformer_s12 regnety_002 resnet10t test_nfnet vit_tiny_patch16_224
    xcit_nano_12_p16_224
"""
TORCHVISION = """
    alexnet densenet121 efficientnet_b0 googlenet lraspp_mobilenet_v3_large mnasnet0_5 mobilenet_v2
    regnet_x_400mf resnet18 shufflenet_v2_x0_5 squeezenet1_1 swin_t
"""
OF_IMAGES = [f"timm/{n}" for n in TIMM.split()] + [f"torchvision/{n}" for n in TORCHVISION.split()]


@dataclass
class Built:
    model: nn.Module
    inputs: dict[str, Tensor]
    output: Callable[[dict[str, Tensor]], Tensor]


def _whisper_features() -> Tensor:
    import transformers

    waves = list(torch.randn(BATCH, 8000).clone().numpy())
    return transformers.WhisperFeatureExtractor()(
        waves, sampling_rate=16000, max_length=8000, return_tensors="pt"
    )["input_features"]


def from_transformers(name: str) -> Built:
    import transformers

    default = transformers.AutoConfig.for_model(name)
    options = {key: it for key, it in SMALL.items() if hasattr(default, key)} | OPTIONS.get(
        name, {}
    )
    config = type(default)(**{key: it for key, it in options.items() if it is not None})
    model, ids = (
        transformers.AutoModel.from_config(config),
        torch.randint(3, VOCABULARY, (BATCH, TOKENS)),
    )
    if name in VISION.split():
        inputs = {"pixel_values": torch.randn(BATCH, 3, 32, 32)}
    elif name == "whisper":
        inputs = {"input_features": _whisper_features(), "decoder_input_ids": ids}
    elif name in SPEECH.split():
        inputs = {"input_values": torch.randn(BATCH, 4000)}
    else:
        real = torch.arange(TOKENS) < torch.tensor([[TOKENS], [7], [9]])
        inputs = {"input_ids": ids} | ({} if name == "fnet" else {"attention_mask": real.long()})
        inputs |= {"decoder_input_ids": ids[:, :5]} if name in TRANSLATION.split() else {}
    return Built(model, inputs, lambda given: model(**given)[0])


def augmented(seed: int) -> tuple[Tensor, Tensor]:
    """A batch and its soft labels, by the usual recipe for ImageNet."""
    from torchvision.transforms import v2

    each = v2.Compose(
        [
            v2.RandomResizedCrop(
                64,
                interpolation=[v2.InterpolationMode.BILINEAR, v2.InterpolationMode.BICUBIC][
                    seed % 2
                ],
            ),
            v2.RandomHorizontalFlip(),
            [v2.RandAugment(4), v2.TrivialAugmentWide(), v2.AutoAugment(), v2.AugMix()][seed % 4],
            v2.ToDtype(torch.float32, scale=True),
            v2.ColorJitter(0.4, 0.4, 0.4, 0.1),
            v2.RandomRotation(15, v2.InterpolationMode.BILINEAR),
            v2.RandomPerspective(p=0.5),
            v2.GaussianBlur(3),
            v2.Resize(64),
            v2.Normalize([0.5] * 3, [0.25] * 3),
            v2.RandomErasing(value="random"),
        ]
    )
    images = torch.stack(
        [each(x) for x in torch.randint(256, (BATCH, 3, 90, 77), dtype=torch.uint8)]
    )
    return [v2.MixUp, v2.CutMix][seed % 2](num_classes=10)(images, torch.randint(10, [BATCH]))


def of_images(name: str) -> Built:
    import timm
    import torchvision

    library, own = name.split("/")
    if library == "timm":
        resizes = {"dynamic_img_size": True} if "it_tiny" in own else {}
        model = timm.create_model(own, num_classes=10, drop_path_rate=0.1, **resizes)
    else:
        options = {
            "googlenet": {"aux_logits": False, "init_weights": True},
            "lraspp_mobilenet_v3_large": {"weights_backbone": None},
        }
        model = torchvision.models.get_model(own, num_classes=10, **options.get(own, {}))

    def output(given: dict[str, Tensor]) -> Tensor:
        y = model(given["x"])
        return y["out"] if isinstance(y, dict) else y

    return Built(model, {"x": augmented(OF_IMAGES.index(name))[0]}, output)
