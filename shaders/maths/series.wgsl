// The polynomials behind the transcendentals: what is left of each series after its first terms.
//
// Each interpolates its function at the Chebyshev nodes of its interval, widened by a thousandth:
// `mpmath.chebyfit(function, interval, terms)` at 80 digits.

// (e^t - 1 - t) / t^2, for |t| <= ln(2) / 2.
fn exp_tail_f32(t: f32) -> f32 {
    var sum: f32 = 0.00139262508;
    sum = sum * t + 0.00836323288;
    sum = sum * t + 0.0416665542;
    sum = sum * t + 0.166665767;
    return sum * t + 0.5;
}

fn exp_tail_f64(t: f64) -> f64 {
    var sum: f64 = 2.09147553258932e-09;
    sum = sum * t + 2.5105312729622103e-08;
    sum = sum * t + 2.755727347871858e-07;
    sum = sum * t + 2.755725517000089e-06;
    sum = sum * t + 2.480158732567746e-05;
    sum = sum * t + 0.0001984126987500228;
    sum = sum * t + 0.0013888888888883711;
    sum = sum * t + 0.008333333333326084;
    sum = sum * t + 0.04166666666666667;
    sum = sum * t + 0.1666666666666667;
    return sum * t + 0.5;
}

// (2 atanh(s) - 2 s - 2 s^3 / 3) / s^5, for t = s^2 and |s| <= 3 - sqrt(8).
fn atanh_tail_f32(t: f32) -> f32 {
    var sum: f32 = 0.230490028;
    sum = sum * t + 0.285622192;
    return sum * t + 0.400000151;
}

fn atanh_tail_f64(t: f64) -> f64 {
    var sum: f64 = 0.11724327060846747;
    sum = sum * t + 0.11706126464563398;
    sum = sum * t + 0.1333480879881234;
    sum = sum * t + 0.1538459488700718;
    sum = sum * t + 0.18181818336099848;
    sum = sum * t + 0.22222222221652765;
    sum = sum * t + 0.2857142857142937;
    return sum * t + 0.4;
}

// (sin(r) - r) / r^3, for t = r^2 and |r| <= pi / 4.
fn sin_tail_f32(t: f32) -> f32 {
    var sum: f32 = -0.000195876391;
    sum = sum * t + 0.0083327471;
    return sum * t - 0.166666647;
}

fn sin_tail_f64(t: f64) -> f64 {
    var sum: f64 = 1.5917988979397435e-10;
    sum = sum * t - 2.5051129896450185e-08;
    sum = sum * t + 2.7557316093198404e-06;
    sum = sum * t - 0.00019841269836740532;
    sum = sum * t + 0.008333333333330936;
    return sum * t - 0.16666666666666666;
}

// (cos(r) - 1 + r^2 / 2) / r^4, for t = r^2 and |r| <= pi / 4.
fn cos_tail_f32(t: f32) -> f32 {
    var sum: f32 = 2.45476898e-05;
    sum = sum * t - 0.00138883019;
    return sum * t + 0.0416666647;
}

fn cos_tail_f64(t: f64) -> f64 {
    var sum: f64 = -1.138254464534925e-11;
    sum = sum * t + 2.087614504941318e-09;
    sum = sum * t - 2.755731726587808e-07;
    sum = sum * t + 2.48015872987544e-05;
    sum = sum * t - 0.0013888888888887389;
    return sum * t + 0.041666666666666664;
}

// (atan(r) - r) / r^3, for t = r^2 and |r| <= tan(pi / 8).
fn atan_tail_f32(t: f32) -> f32 {
    var sum: f32 = -0.0644983522;
    sum = sum * t + 0.107430997;
    sum = sum * t - 0.142638971;
    sum = sum * t + 0.199995388;
    return sum * t - 0.333333318;
}

fn atan_tail_f64(t: f64) -> f64 {
    var sum: f64 = -0.019162068915902573;
    sum = sum * t + 0.03921955253255129;
    sum = sum * t - 0.05085030492810941;
    sum = sum * t + 0.058580687568615106;
    sum = sum * t - 0.06664502215671447;
    sum = sum * t + 0.07692182535116648;
    sum = sum * t - 0.09090904549884611;
    sum = sum * t + 0.11111111014561013;
    sum = sum * t - 0.14285714284657894;
    sum = sum * t + 0.1999999999999548;
    return sum * t - 0.3333333333333333;
}
