/* Each function, with the magnitude of its ordinary arguments. */
UNARY(sin, 30) UNARY(cos, 30) UNARY(tan, 30) UNARY(asin, 1) UNARY(acos, 1) UNARY(atan, 4) BINARY(atan2, 3)
UNARY(exp, 800) UNARY(expm1, 4) UNARY(log, 3) UNARY(log1p, 2) BINARY(pow, 3)
UNARY(sinh, 4) UNARY(cosh, 4) UNARY(tanh, 4) UNARY(erf, 4) UNARY(erfc, 28)
UNARY(cbrt, 9) UNARY(rsqrt, 4) UNARY(rcp, 4) BINARY(fmod, 3)
