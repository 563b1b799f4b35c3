use super::*;
use crate::Type;

/// JSON, in which `"?"` is an unknown.
fn value(json: &str) -> Value {
    fn mark(value: &Value) -> Value {
        match value.items() {
            Some(items) => Value::tuple(items.iter().map(mark)),
            None if value.as_str() == Some("?") => Value::UNKNOWN,
            None => value.clone(),
        }
    }
    mark(&from_json(json).unwrap())
}

fn run(name: &str, arguments: &str) -> Result<Value, CallError> {
    call(name, value(&format!("[{arguments}]")).items().unwrap())
}

/// Each line is `name arguments => result`.
fn check(table: &str) {
    let wrong = table.trim().lines().filter_map(|line| {
        let (written, expected) = line.trim().split_once(" => ").unwrap();
        let (name, arguments) = written.split_once(' ').unwrap_or((written, ""));
        let actual = match run(name, arguments) {
            Ok(Value::Unknown(ty, _)) => format!("unknown {ty}"),
            Ok(result) if !result.is_wholly_known() => {
                let length = result.items().unwrap().len();
                format!("{} with {length} unknown", result.ty())
            }
            Ok(result) => to_json(&result).unwrap(),
            Err(CallError::TooLarge) => "too large".into(),
            Err(_) => "error".into(),
        };
        (actual != expected).then(|| format!("{line}, but got {actual}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn numbers() {
    check(
        r#"
        ceil -1.5 => -1
        max 1, "7", 3 => 7
        min => error
        abs null => error
        pow 2, 70 => 1180591620717411303424
        log -1, 2 => error
        parseint "-Zz", 62 => -3817
        parseint "00", 2 => 0
        parseint "2", 2 => error
        range 5, 0, -2 => [5,3,1]
        range 0, 1, 0 => error
        sum [1, "2.5"] => 3.5"#,
    );
}

#[test]
fn strings() {
    check(
        r#"
        upper "aßᾳ" => "Aßᾼ"
        title "a_b c-d" => "A_b C-D"
        split "", "aé" => ["a","é"]
        substr "hello", -3, 0 => "llo"
        indent 1e12, "a\nb" => too large
        join "-", [1], ["b"] => "1-b"
        replace "ab", "", "-" => "-a-b-"
        replace "ab", "/(a)(?P<x>b)/", "$x${1}$1x$$$" => "ba$$"
        regex "(a)|(b)", "b" => [null,"b"]
        regex "(a)(?P<x>b)", "ab" => error
        regexall "(?P<d>\\d)", "1a2" => [{"d":"1"},{"d":"2"}]
        format "%06.2f|%.0f|%.1e|%.3g|%g|%.2f", -9.999, 0.5, 0, 1234, 100000, 0.0001 => "-10.00|0|0.0e+00|1.23e+03|100000|0.00"
        format "%#06X|%3s|%[1]v|%[3]v", 255, "é", 2500000 => "0X00FF|  é|255|2.5e+06"
        format "%99999999999999999999999d", 1 => too large
        formatlist "%s%d", ["a", "b"], 1 => ["a1","b1"]"#,
    );
}

#[test]
fn collections() {
    check(
        r#"
        element [1, 2, 3], -1 => 3
        distinct [2, "2", 1] => ["2","1"]
        matchkeys ["a", "b"], [1, 2], ["2"] => ["b"]
        setintersection [1, 2], ["2", 3] => ["2"]
        setunion [], [[1]] => [[1]]
        setproduct [1, 2], ["a"] => [[1,"a"],[2,"a"]]
        setproduct [1], [] => []
        zipmap ["a", "a"], [1, true] => {"a":true}
        slice [1, 2], 2, 1 => error
        upper "?" => unknown string
        length "?" => unknown number
        length ["?"] => 1
        sort ["?"] => list of string with 1 unknown
        contains ["?", 1], 1 => true
        alltrue ["?", false] => unknown bool
        coalesce "a", "?" => "a"
        lookup {"a": 1}, "a", "?" => 1
        flatten [["?"]] => unknown any type"#,
    );
    assert_eq!(run("tostring", "null"), Ok(Value::Null(Type::String)));
    assert_eq!(
        run("setproduct", &["[1, 2]"; 80].join(",")),
        Err(CallError::TooLarge)
    );
}

#[test]
fn encodings() {
    check(
        r#"
        base64decode "YR=\n=" => "a"
        base64gzip "" => "H4sIAAAAAAAA/wAAAP//AQAA//8AAAAAAAAAAA=="
        md5 "" => "d41d8cd98f00b204e9800998ecf8427e"
        urlencode "a é~" => "a+%C3%A9~"
        textencodebase64 "a", "utf-16" => "/v8AYQ=="
        textdecodebase64 "gQ==", "windows-1252" => error
        csvdecode "a,b\r\n\r\n\"\"\"\",\r\n" => [{"a":"\"","b":""}]
        csvdecode "a\nb\"c\"" => error
        csvdecode "" => error
        jsondecode "[1,]" => error
        jsondecode "01" => error
        jsondecode "{\"a\":1,\"a\":\"\"}" => error
        jsondecode "\"\\ud83d\\ude00\\ud83d\"" => "😀�"
        rsadecrypt "", "no key" => error
        yamldecode "" => error
        yamldecode "---\n" => null
        yamldecode "a: 1\n---\n" => error
        yamldecode "---\n---\na: 1" => error
        yamldecode "a: !x 1" => error
        yamldecode "a:\ny: [!!str 1, !!int '2', 0o10, 2001-2-3 4:05:06]" => {"a":null,"true":["1",2,8,"2001-02-03T04:05:06Z"]}
        yamldecode "- &a {k: 1}\n- {<<: *a, z: 2}" => [{"k":1},{"k":1,"z":2}]
        yamlencode {"a": [{"b": [[1]], "c": " x\n\n"}], "d": {"e": "\t"}} => "\"a\":\n- \"b\":\n  - - 1\n  \"c\": |2+\n     x\n\n\"d\":\n  \"e\": \"\\t\"\n""#,
    );
    assert!(from_json(&"[".repeat(100_000)).is_err());
}

#[test]
fn times_and_networks() {
    check(
        r#"
        formatdate "EEE MMM D YY h H aa 'o''k' ZZZ", "1901-07-04T00:00:00Z" => "Thu Jul 4 01 0 12 am o'k UTC"
        timeadd "2000-01-01T00:00:00.9-02:30", "-1s" => "1999-12-31T23:59:59-02:30"
        timecmp "2000-01-01T01:00:00+02:00", "2000-01-01T00:00:00Z" => -1
        timecmp "2000-01-01T00:00:60Z", "2000-01-01T00:00:00Z" => error
        cidrhost "::/0", -1 => "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff"
        cidrnetmask "010.0.0.0/0" => "0.0.0.0"
        cidrsubnet "::/0", 0, 0 => "::/0"
        cidrsubnets "192.0.2.9/24", 2, 1 => ["192.0.2.0/26","192.0.2.128/25"]
        cidrsubnets "::/0", 1, 1, 1 => error"#,
    );
    assert_eq!(run("timestamp", "").unwrap().as_str().unwrap().len(), 20);
}

#[test]
fn no_call_panics_or_quotes_an_argument() {
    let samples = [
        "null",
        "\"?\"",
        "-1",
        "1e30",
        "\"(hush\"",
        "[]",
        "[\"hush\", null]",
        "{\"hush\": [1]}",
    ]
    .map(value);
    for name in names() {
        for (count, choice) in
            (0..4).flat_map(|count| (0..8_usize.pow(count)).map(move |choice| (count, choice)))
        {
            let arguments = (0..count).map(|at| samples[choice / 8_usize.pow(at) % 8].clone());
            assert!(
                !format!("{:?}", call(name, &Vec::from_iter(arguments)).err()).contains("hush"),
                "{name}"
            );
        }
    }
}
