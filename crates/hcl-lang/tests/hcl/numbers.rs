//! Numbers, and their text.

use hcl_lang::Number;

use crate::support::check;

#[test]
fn arithmetic_is_far_more_exact_than_a_double() {
    check(
        r#"
        0.1 + 0.2  ->  0.3
        18446744073709551616 + 1  ->  18446744073709551617
        -9223372036854775807 - 2  ->  -9223372036854775809
        [1e23, 1e-7, 7.250, -0.5]  ->  [100000000000000000000000,0.0000001,7.25,-0.5]
        length(tostring(1 / 3))  ->  157
        tostring(-1 / 0)  ->  "-Inf"
        [for text in ["+.5", "5.", "1e2"] : tonumber(text)]  ->  [0.5,5,100]
        tonumber(" 1")  ->  error: Invalid function argument"#,
    );
}

#[test]
fn text_reads_back_and_no_shorter_one_does() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut power_of_two = Number::from(1);
    for _ in 0..150 {
        power_of_two = power_of_two.times(&32.into()).unwrap();
        let decimal =
            Number::parse(&format!("{}e{}", random.u64(1..), random.i32(-400..400))).unwrap();
        let quotient = decimal.divided_by(&random.i64(1..).into()).unwrap();
        for number in [
            Number::from(1).divided_by(&power_of_two).unwrap(),
            power_of_two.clone(),
            decimal,
            quotient,
        ] {
            assert_eq!(Number::parse(&number.to_string()).unwrap(), number);
            let (digits, first) = number.shortest_digits().unwrap();
            let cut = &digits[..digits.len() - 1];
            let above = format!("0{cut}").parse::<num_bigint::BigUint>().unwrap() + 1_u8;
            for shorter in [format!("0{cut}"), above.to_string()] {
                assert_ne!(
                    Number::parse(&format!("{shorter}e{}", first + 1 - cut.len() as i64)).unwrap(),
                    number
                );
            }
        }
    }
}

#[test]
fn doubles_pass_through_unchanged() {
    let mut random = fastrand::Rng::with_seed(8);
    let doubles = std::iter::repeat_with(|| f64::from_bits(random.u64(..)))
        .filter(|double| double.is_finite());
    for double in doubles
        .take(500)
        .chain([f64::MAX, f64::MIN_POSITIVE, 5e-324])
    {
        assert_eq!(Number::from_f64(double).unwrap().to_f64(), double);
    }
}
