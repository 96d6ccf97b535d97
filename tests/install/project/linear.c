/* Solves a system by LAPACK, and checks by BLAS, whose asum is correctly rounded only in ours. */
void dgesv_(const int *, const int *, double *, const int *, int *, double *, const int *, int *);
double cblas_dasum(int n, const double *x, int increment);

int main(void)
{
    const int n = 2, one = 1;
    double a[] = {0, 2, 4, 0}, x[] = {4, 0x1p-52, 0x1p-100};
    int pivots[2], status = 1;
    dgesv_(&n, &one, a, &n, pivots, x, &n, &status);
    return status != 0 || x[0] != 0x1p-53 || cblas_dasum(3, x, 1) != 1 + 0x1p-52;
}
