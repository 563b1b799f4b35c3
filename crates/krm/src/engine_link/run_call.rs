//! Reading the arguments of `docker run`.

use krm_core::{Error, Result};

use crate::arguments::variable;

/// What the arguments of `docker run` ask for.
#[derive(Debug, Default, PartialEq)]
pub(super) struct RunCall {
    pub(super) image: String,
    pub(super) environment: Vec<(String, String)>,
    pub(super) allows_network: bool,
    /// `kpt fn doc` runs the image with `--help`.
    pub(super) wants_help: bool,
}

impl RunCall {
    pub(super) fn parse(words: &[String]) -> Result<Self> {
        let (mut call, mut words) = (Self::default(), words.iter().map(String::as_str));
        while let Some(word) = words.next() {
            if !word.starts_with('-') {
                call.image = word.to_owned();
                return match words.collect::<Vec<_>>()[..] {
                    [] => Ok(call),
                    ["--help"] => Ok(Self {
                        wants_help: true,
                        ..call
                    }),
                    _ => Err(Error::new("a built-in function takes no arguments")),
                };
            }
            let (flag, attached) = word
                .split_once('=')
                .map_or((word, None), |(a, b)| (a, Some(b)));
            let mut value = || {
                let missing = || Error::new(format!("`{flag}` needs a value"));
                attached.or_else(|| words.next()).ok_or_else(missing)
            };
            match flag {
                "--rm" | "-i" | "--interactive" => {}
                "-a" | "--attach" | "-u" | "--user" | "--name" | "--pull" | "--security-opt" => {
                    _ = value()?
                }
                "--network" | "--net" => call.allows_network = value()? != "none",
                "-e" | "--env" => call.environment.extend(variable(value()?)),
                "--mount" | "-v" | "--volume" => {
                    return Err(Error::new(
                        "a built-in function cannot be given a mount; use a real engine",
                    ));
                }
                _ => {
                    return Err(Error::new(format!(
                        "it does not know the flag `{flag}` of `run`"
                    )));
                }
            }
        }
        Err(Error::new("`run` needs an image"))
    }
}

#[test]
fn the_calls_of_kpt_and_kustomize_are_understood_and_no_others() {
    let parse =
        |line: &str| RunCall::parse(&line.split(' ').map(str::to_owned).collect::<Vec<_>>());
    let kustomizes = "--rm -i -a STDIN --network none --user nobody --security-opt=no-new-privileges -e A=b=c fn:v1";
    let expected = RunCall {
        image: "fn:v1".to_owned(),
        environment: vec![("A".to_owned(), "b=c".to_owned())],
        ..RunCall::default()
    };
    assert_eq!(parse(kustomizes).unwrap(), expected);
    assert!(
        parse("--network=host --pull missing fn --help")
            .is_ok_and(|it| it.allows_network && it.wants_help)
    );
    for refused in [
        "--rm",
        "--name",
        "--privileged fn",
        "-v /:/host fn",
        "fn sh",
    ] {
        assert!(parse(refused).is_err(), "{refused}");
    }
}
