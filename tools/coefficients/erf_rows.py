"""The polynomials of kernels/f64/erf_table.h, each checked against what erf.h assumes of it.

A row starts as 60 terms of Taylor's series, which leave out less than 2^-150. Chebyshev's
economization lowers the degree, and bounds what each step costs.
"""

from mpmath import mp, mpf

DEGREE = 10
TERMS = 60
ROUNDING = 2.0**-53
STATIC_ERROR = 2.0**-70


def chebyshev_polynomials() -> list[list[int]]:
    rows = [[1], [0, 1]]
    while len(rows) < TERMS:
        rows.append([2 * a - b for a, b in zip([0, *rows[-1]], [*rows[-2], 0, 0], strict=True)])
    return rows


CHEBYSHEV = chebyshev_polynomials()


def economized(series: list[mpf], degree: int, radius: mpf) -> tuple[list[mpf], mpf]:
    """The polynomial, and a bound on its distance from the series within the radius."""
    scaled = [c * radius**n for n, c in enumerate(series)]
    bound = mpf(0)
    for n in range(len(series) - 1, degree, -1):
        weight = scaled[n] / CHEBYSHEV[n][n]
        scaled = [c - weight * t for c, t in zip(scaled[:n], CHEBYSHEV[n][:n], strict=True)]
        bound += abs(weight)
    return [c / radius**n for n, c in enumerate(scaled)], bound


def checked_row(series: list[mpf], radius: mpf) -> list[mpf]:
    c, bound = economized(series, DEGREE, radius)
    sizes = [abs(a) * radius**n for n, a in enumerate(c)]
    assert sizes[2] <= sizes[1] / 2
    assert all(c[0] / 2 <= c[0] + h * (c[1] + h * c[2]) <= 2 * c[0] for h in (-radius, radius))
    # The tail's first term meets seven roundings, and the others at most ten. The kernel allows
    # eight of the tail's value, which is at least the first term less the others.
    uncovered = ROUNDING * max(0, 18 * sum(sizes[4:]) - sizes[3])
    least = min(mp.polyval(series[::-1], h) for h in (-radius, radius))
    assert bound + uncovered <= 0.99 * STATIC_ERROR * least
    return c


def erf_row(j: int) -> list[mpf]:
    x, radius = mpf(j) / 16, mpf(1) / 32
    slope = [mpf(0), 2 * mp.exp(-x * x) / mp.sqrt(mp.pi)]  # its own series, after a 0
    for n in range(1, TERMS - 1):
        slope.append(-2 * (x * slope[-1] + slope[-2]) / n)
    series = [mp.erf(x), *(slope[n] / n for n in range(1, TERMS))]
    if j > 0:
        return checked_row(series, radius)
    # At 0 the error must be relative: it is a fifth of one more rounding of the tail.
    tail, bound = economized(series[3:], DEGREE - 3, radius)
    assert bound <= 0.2 * ROUNDING * abs(tail[0])
    return series[:3] + tail


def erfcx_row(j: int) -> list[mpf]:
    scale = 2 ** (j // 32)
    x = scale * (2 + mpf(j % 32) / 16) - 2
    series = [mp.exp(x * x) * mp.erfc(x)]
    series.append(2 * x * series[0] - 2 / mp.sqrt(mp.pi))
    for n in range(2, TERMS):
        series.append(2 * (x * series[-1] + series[-2]) / n)
    return checked_row(series, mpf(scale) / 32 * (1 + 2.0**-40))
