// Eigen's array functions, a product and a solve, and the standard library's complex numbers.
#include <Eigen/Dense>
#include <complex>
#include <cstdio>

int main()
{
    const int n = 2003;
    const Eigen::ArrayXd t = Eigen::ArrayXd::LinSpaced(n, 0.1, 9);
    Eigen::MatrixXd basis(n, 4);
    basis << t.sin(), (-t).exp(), t.log(), t.pow(0.3);
    const Eigen::VectorXd weights = basis.householderQr().solve(t.tanh().matrix());
    const Eigen::VectorXd fitted = basis * weights;
    for (int i = 0; i < n; i++) {
        const std::complex<double> z = std::tanh(std::polar(fitted[i], t[i]));
        std::printf("%a %a %a\n", fitted[i], std::abs(z), std::arg(z));
    }
}
