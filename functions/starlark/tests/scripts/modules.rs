use crate::{check, run};

#[test]
fn krmfn() {
    check(
        "load('krmfn.star', 'krmfn')\nr = {'apiVersion': 'a/v1', 'kind': 'K', 'metadata': {'name': 'n', 'namespace': 1}}",
        r#"
        [krmfn.match_gvk(r, "a/v1", "K"), krmfn.match_gvk(r, "v1", "K"), krmfn.match_gvk(r, "", "")] => [True, False, True]
        [krmfn.match_name(r, "n"), krmfn.match_namespace(r, ""), krmfn.match_name({}, "n")] => [True, True, False]
        krmfn.match_gvk(r, "a/b/c", "K") !! more than one slash
        "#,
    );
}

#[test]
fn yaml() {
    check(
        "load('encoding/yaml.star', 'yaml')",
        r#"
        yaml.loads("on: [no, 'no', 2020-01-02, 010]\n5: a\n5: b\n---\nx") => {True: [False, "no", "2020-01-02", 8], 5: "b"}
        [yaml.loads(""), yaml.dumps(None), yaml.dumps("a"), yaml.dumps([])] => [None, "null\n", "a\n", "[]\n"]
        yaml.dumps({k: 0 for k in ["ab", "aB", "a10", "a2", "a-b", "a", "B", "1", "_", None, 2]}).replace(": 0\n", " ") => "2 null _ \"1\" B a a-b a2 a10 aB ab "
        yaml.dumps({"a": [{"b": [], "c": {"d": 6 / 2}}, [1, 1e6]]}) => "a:\n- b: []\n  c:\n    d: 3\n- - 1\n  - 1e+06\n"
        yaml.dumps(["yes", "", "1:30", "2020-01-02", "a\tb", "😀", "a \nb"]) => "- \"yes\"\n- \"\"\n- \"1:30\"\n- \"2020-01-02\"\n- \"a\\tb\"\n- \"\\U0001F600\"\n- \"a \\nb\"\n"
        yaml.dumps(["a\nb", " a\n", "a\n\n"]) => "- |-\n  a\n  b\n- |2\n   a\n- |+\n  a\n\n"
        yaml.dumps(["a: b", "'", "-", "-a", "a "]) => "- 'a: b'\n- ''''\n- '-'\n- -a\n- 'a '\n"
        yaml.loads("a: [") !! yaml.loads: line
        "#,
    );
    let dumps = |value: &str| {
        run(&format!(
            "load('encoding/yaml.star', 'yaml')\nprint(yaml.dumps({value}))"
        ))
    };
    assert_eq!(
        dumps("{'k': 'x' * 77 + ' y z'}"),
        format!("k: {} y\n  z\n", "x".repeat(77))
    );
    assert_eq!(
        dumps("{'k' * 129: [1, 2]}"),
        format!("? {}\n: - 1\n  - 2\n", "k".repeat(129))
    );
}

#[test]
fn json() {
    check(
        "load('encoding/json.star', 'json')\nloop = []\nloop.append(loop)",
        r#"
        json.encode({"b": (1 << 70, 2.0, None, True), "a": ["<", "<\n"]}) => "{\"a\":[\"<\",\"\\u003c\\n\"],\"b\":[1180591620717411303424,2.0,null,true]}"
        json.decode('{"b": 1e2, "a": [1180591620717411303424, -1, 0.5], "b": null}') => {"b": None, "a": [1180591620717411303424, -1, 0.5]}
        json.decode("1 x", default=7) => 7
        json.indent('{"b": [1.50, {}], "a,\\"": []}', prefix=">", indent=" ") => "{\n> \"b\": [\n>  1.50,\n>  {}\n> ],\n> \"a,\\\"\": []\n>}"
        json.encode_indent(range(1)) => "[\n\t0\n]"
        json.decode("{") !! json.decode
        json.encode({1: 2}) !! not a string
        json.encode(loop) !! cycle
        "#,
    );
}

#[test]
fn base64_and_hash() {
    check(
        "load('encoding/base64.star', 'base64')\nload('hash.star', 'hash')",
        r#"
        [base64.encode("??>a"), base64.encode("??>a", "url_raw"), base64.decode("Y\nR==")] => ["Pz8+YQ==", "Pz8-YQ", "a"]
        base64.encode(base64.decode("/wA=")) => "/wA="
        base64.decode("YQ") !! illegal base64
        [hash.md5("a")[:8], hash.sha1("a")[:8], hash.sha256(b"a")[:8]] => ["0cc175b9", "86f7e437", "ca978112"]
        "#,
    );
}

#[test]
fn re() {
    check(
        "load('re.star', 're')",
        r#"
        [re.search("b+", "ébb"), re.search("x", "")] => [[1, 3], None]
        [re.match("(a)|(b)", "cab"), re.findall(r"(\d)x", "1x2x")] => [[("a", "a", ""), ("b", "", "b")], ("1x", "2x")]
        [re.split(",", ",a,"), re.split("", "ab"), re.split(",", "a,b,c", 2)] => [("", "a", ""), ("a", "b"), ("a", "b,c")]
        re.sub("(?P<n>a)", r"${1}$n$1x$$\1", "aa", count=1) => "aa$\\1aa$\\1"
        [str(re.compile("a.")), re.compile("a").sub("b", "aa"), re.compile("a").match("b")] => ["a.", "bb", []]
        re.sub("(", "", "") !! not a valid regular expression
        "#,
    );
}

#[test]
fn math() {
    check(
        "load('math.star', 'math')",
        r#"
        [math.ceil(-0.5), math.floor(1e20), math.round(-2.5), math.mod(-7, 4), math.sqrt(-1)] => [0, 100000000000000000000, -3.0, -3.0, nan]
        [math.log(8, 2), math.degrees(math.pi), math.gamma(5), math.remainder(7, 4)] => [3.0, 180.0, 24.0, -1.0]
        math.ceil(float("inf")) !! cannot convert
        math.log(2, 1) !! base is 1
        "#,
    );
}

#[test]
fn csv() {
    check(
        "load('encoding/csv.star', 'csv')",
        r##"
        csv.read_all('h,i\r#c\n\n"a""\n", b\r\n,', comment="#", trim_leading_space=True, skip=1) => [["a\"\n", "b"], ["", ""]]
        csv.read_all('a"b;"c"d"\n1', comma=";", lazy_quotes=True, fields_per_record=-1) => [["a\"b", "c\"d"], ["1"]]
        csv.read_all('a"b') !! bare "
        csv.read_all("a\nb,c") !! line 2: wrong number of fields
        csv.write_all([["a,", ' "', 2.0], (True, None, [1, "a"])]) => "\"a,\",\" \"\"\",2\ntrue,<nil>,[1 a]\n"
        "##,
    );
}

#[test]
fn time() {
    check(
        "load('time.star', 'time')\nt = time.parse_time('2020-01-02T15:04:05.5+01:00')",
        r#"
        [t, t.in_location("UTC"), t.in_location("Asia/Tokyo")] => [2020-01-02 15:04:05.5 +0100 +0100, 2020-01-02 14:04:05.5 +0000 UTC, 2020-01-02 23:04:05.5 +0900 JST]
        t.format("Mon Jan _2 06, 002 3:4:5.000pm Z07:00 Month _2006") => "Thu Jan  2 20, 002 3:4:5.500pm +01:00 Month _2020"
        [t.year, t.nanosecond, t.unix, time.from_timestamp(-1, 5).unix] => [2020, 500000000, 1577973845, -1]
        time.time(year=2020, month=13, day=0, hour=25) => 2021-01-01 01:00:00 +0000 UTC
        time.parse_time("feb 29 24 12:30AM", "Jan 2 06 03:04PM", "Europe/Oslo") => 2024-02-29 00:30:00 +0100 CET
        [t + time.hour - t, 90 * time.minute, time.second / 4, time.hour / time.minute, time.hour // (7 * time.minute)] => [1h0m0s, 1h30m0s, 250ms, 60.0, 8]
        [time.parse_duration("1.5s").milliseconds, bool(time.hour - time.hour), t < time.now(), {t: 1}[t.in_location("")]] => [1500, False, True, 1]
        [time.is_valid_timezone("Local"), time.is_valid_timezone("Mars")] => [True, False]
        time.parse_time("2021-02-29", "2006-01-02") !! cannot parse
        time.hour / 0 !! divided by zero
        time.from_timestamp(1 << 62) !! outside the years
        "#,
    );
}

#[test]
fn releases_up_to_v0_5_0_have_their_own_floats_and_empty_matches() {
    let source = "load('encoding/json.star', 'json')\nload('krmfn.star', 'krmfn')\n\
                  print(json.encode([6 / 2, 1.5, 1e21]), krmfn.match_gvk({'kind': 'A'}, '', 'A'))";
    let under = |tag| {
        crate::run_in(
            krm_sdk::Context::new().with_tag(krm_sdk::Tag::new(tag)),
            source,
        )
    };
    for tag in ["v0.3.0", "v0.4", "v0.4.3", "v0.5.0"] {
        assert_eq!(under(tag), "[3,1.5,1e+21] False", "{tag}");
    }
    for tag in ["v0.5", "v0.5.1", "latest"] {
        assert_eq!(under(tag), "[3.0,1.5,1e+21] True", "{tag}");
    }
}
