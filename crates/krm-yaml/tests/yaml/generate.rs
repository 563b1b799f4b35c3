//! Random YAML text in every layout that people use, and some that few do.

use fastrand::Rng;
use krm_yaml::Path;

pub(crate) struct Generated {
    pub(crate) text: String,
    /// For each line, the entry that owns it. Comments that close a collection are that collection's.
    pub(crate) owners: Vec<Path>,
    /// It has a `[key: [...]]`, which is written afresh, with braces, when anything in it changes.
    pub(crate) has_bare_pair: bool,
}

struct Generator<'a> {
    rng: &'a mut Rng,
    text: String,
    owners: Vec<Path>,
    path: Path,
    names: usize,
    /// Each finished anchor, and whether it is on a mapping.
    anchors: Vec<(String, bool)>,
    uses_anchors: bool,
    after_block_scalar: bool,
    has_bare_pair: bool,
}

pub(crate) fn document(rng: &mut Rng) -> Generated {
    let uses_anchors = rng.usize(..3) == 0;
    let mut g = Generator {
        rng,
        text: String::new(),
        owners: Vec::new(),
        path: Path::new(),
        names: 0,
        anchors: Vec::new(),
        uses_anchors,
        after_block_scalar: false,
        has_bare_pair: false,
    };
    let opening = g.pick(&[
        "",
        "",
        "# licence\n\n",
        "---\n",
        "# above\n--- # beside\n# below\n",
    ]);
    g.put(opening);
    match g.rng.usize(..8) {
        0 => {
            g.flow_collection(0, 3, true);
            g.put("\n");
        }
        1 => g.block(0, 3, false, false),
        _ => g.block(0, 3, true, false),
    }
    let Generator {
        mut text,
        owners,
        rng,
        has_bare_pair,
        ..
    } = g;
    if rng.usize(..4) == 0 {
        text.pop();
    }
    if rng.usize(..6) == 0 {
        text = text.replace('\n', "\r\n");
    }
    Generated {
        text,
        owners,
        has_bare_pair,
    }
}

impl Generator<'_> {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.rng.usize(..odds) == 0
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn put(&mut self, text: &str) {
        self.text.push_str(text);
        self.owners
            .extend(text.matches('\n').map(|_| self.path.clone()));
    }

    fn indent(&mut self, column: usize) {
        self.put(&" ".repeat(column));
    }

    fn end_line(&mut self) {
        let name = self.name("c");
        let tail = self
            .pick(&["", "", "", "", " # @", "   #@", " "])
            .replace('@', &name);
        self.put(&format!("{tail}\n"));
    }

    fn lead(&mut self, column: usize) {
        while self.one_in(4) {
            let comment = self.name("# lead");
            let deeper = if self.after_block_scalar {
                0
            } else {
                self.rng.usize(..3) * 3
            };
            match self.rng.usize(..4) {
                0 if !self.after_block_scalar => self.put(&format!("{}\n", " ".repeat(deeper * 2))),
                1 => self.put(&format!("{comment}\n")),
                _ => self.put(&format!("{}{comment}\n", " ".repeat(column + deeper))),
            }
        }
        self.after_block_scalar = false;
    }

    fn block(&mut self, column: usize, depth: usize, is_mapping: bool, is_compact: bool) {
        for index in 0..self.rng.usize(1..4) {
            let key = self.name("k");
            if is_mapping {
                self.path.push(key.as_str())
            } else {
                self.path.push(index)
            }
            if index > 0 || !is_compact {
                self.lead(column);
                self.indent(column);
            }
            let mergeable = self
                .anchors
                .iter()
                .rfind(|(_, is_mapping)| *is_mapping)
                .cloned();
            if let Some((anchor, _)) =
                mergeable.filter(|_| is_mapping && index == 0 && self.one_in(3))
            {
                let tag = self.pick(&["", "!!merge "]);
                self.put(&format!("{tag}<<: *{anchor}\n"));
                self.indent(column);
            }
            let label = if is_mapping {
                self.pick(&["@:", "@:", "@:", "@:", "\"@\":", "@ :", "? @\n_:"])
            } else {
                "-"
            };
            self.put(&label.replace('@', &key).replace('_', &" ".repeat(column)));
            self.value(column, depth, is_mapping);
            self.path.pop();
        }
    }

    fn value(&mut self, column: usize, depth: usize, in_mapping: bool) {
        let anchor = (self.uses_anchors && self.one_in(3)).then(|| self.name("a"));
        if let Some(anchor) = &anchor {
            self.put(&format!(" &{anchor}"));
        }
        let mut is_mapping = false;
        match self.rng.usize(..if depth == 0 { 7 } else { 13 }) {
            0 => self.end_line(),
            1 | 2 => self.block_scalar(column),
            3 => {
                self.end_line();
                self.indent(column + 2);
                self.flow_value(column + 2, depth.min(1), false, false);
                self.end_line();
            }
            4..=7 => {
                self.put(" ");
                self.flow_value(column + 2, depth.min(2), false, anchor.is_none());
                self.end_line();
            }
            _ => {
                is_mapping = !self.one_in(3);
                let is_compact = !in_mapping && anchor.is_none() && !self.one_in(4);
                let at_key_column = in_mapping && !is_mapping && self.rng.bool();
                let step = if at_key_column {
                    0
                } else {
                    [2, 2, 4][self.rng.usize(..3)]
                };
                if is_compact {
                    self.indent(step - 1)
                } else {
                    self.end_line()
                }
                self.block(column + step, depth - 1, is_mapping, is_compact);
            }
        }
        self.anchors
            .extend(anchor.map(|anchor| (anchor, is_mapping)));
    }

    fn block_scalar(&mut self, column: usize) {
        let header = self.pick(&["|", "|", "|-", "|+", ">", ">-", "|2", "|2+"]);
        let indent = " ".repeat(
            column
                + if header.contains('2') {
                    2
                } else {
                    self.rng.usize(1..5)
                },
        );
        self.put(&format!(" {header}"));
        self.end_line();
        self.put(&format!(
            "{indent}{}text\n",
            if header.contains('2') { " " } else { "" }
        ));
        for _ in 0..self.rng.usize(..3) {
            let line = self.pick(&[
                "_more\n",
                "\n",
                "_  deeper\n",
                "_# not a comment\n",
                "_  \n",
            ]);
            self.put(&line.replace('_', &indent));
        }
        self.after_block_scalar = true;
    }

    fn flow_value(&mut self, indent: usize, depth: usize, is_json: bool, may_alias: bool) {
        let name = self.name("v");
        let alias = self
            .rng
            .choice(&self.anchors)
            .map(|(anchor, _)| format!("*{anchor}"));
        match alias.filter(|_| may_alias && !is_json && self.one_in(3)) {
            Some(alias) => self.put(&alias),
            None if depth > 0 && self.one_in(2) => {
                let is_json = is_json || self.one_in(4);
                self.flow_collection(indent, depth - 1, is_json);
            }
            None => {
                let shapes = [
                    "\"@\"",
                    "12",
                    "true",
                    "null",
                    "@",
                    "@ two",
                    "'@''s'",
                    "\"@\\t\"",
                    "@\n_on",
                    "'@\n\n_on'",
                    "!!str 5",
                ];
                let shape = self.pick(if is_json { &shapes[..4] } else { &shapes });
                self.put(&shape.replace('@', &name).replace('_', &" ".repeat(indent)));
            }
        }
    }

    fn flow_collection(&mut self, indent: usize, depth: usize, is_json: bool) {
        let (is_mapping, is_tall, count) = (self.rng.bool(), self.one_in(3), self.rng.usize(..4));
        let space = if is_json && self.one_in(3) { "" } else { " " };
        self.put(if is_mapping { "{" } else { "[" });
        for index in 0..count {
            if is_tall {
                if is_json {
                    self.put("\n")
                } else {
                    self.end_line()
                }
                self.indent(indent + 2);
            } else if index > 0 {
                self.put(space);
            }
            let key = self.name("k");
            if is_mapping || !is_json && self.one_in(8) {
                self.has_bare_pair |= !is_mapping && depth > 0;
                self.put(&if is_json {
                    format!("\"{key}\":{space}")
                } else {
                    format!("{key}: ")
                });
            }
            if is_json || !is_mapping || !self.one_in(8) {
                self.flow_value(indent + 2, depth, is_json, true);
            }
            if index + 1 < count || !is_json && self.one_in(5) {
                self.put(",");
            }
        }
        if is_tall {
            if is_json {
                self.put("\n")
            } else {
                self.end_line()
            }
            self.indent(indent);
        }
        self.put(if is_mapping { "}" } else { "]" });
    }
}
