//! `re.star`. It has Python's names and Go's behaviour, and ignores `flags` and `count`.

#![expect(
    unsafe_code,
    reason = "the interpreter's derives implement its unsafe traits"
)]

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use allocative::Allocative;
use derive_more::Display;
use krm_gocompat::Regex;
use starlark::any::ProvidesStaticType;
use starlark::environment::{GlobalsBuilder, Methods, MethodsBuilder};
use starlark::values::list::AllocList;
use starlark::values::tuple::AllocTuple;
use starlark::values::{Heap, NoSerialize, StarlarkValue, Value, starlark_value};
use starlark::{StarlarkPagablePanic, starlark_module, starlark_simple_value};

use crate::fault;

const MAX_CACHED: usize = 256;

thread_local! {
    /// Scripts call these functions in loops. Each script has a thread of its own.
    static CACHE: RefCell<HashMap<String, Arc<Regex>>> = RefCell::default();
}

#[derive(Debug, Display, Allocative, NoSerialize, ProvidesStaticType, StarlarkPagablePanic)]
#[display("{pattern}")]
struct Regexp {
    pattern: String,
    #[allocative(skip)]
    regex: Arc<Regex>,
}

starlark_simple_value!(Regexp);
starlark::methods_static!(METHODS = methods);

#[starlark_value(type = "regexp")]
impl<'v> StarlarkValue<'v> for Regexp {
    fn get_methods() -> Option<&'static Methods> {
        Some(METHODS.methods())
    }
}

impl Regexp {
    fn new(pattern: &str, _flags: i32) -> starlark::Result<Self> {
        let pattern = pattern.to_owned();
        CACHE.with_borrow_mut(|cache| {
            if let Some(regex) = cache.get(&pattern).cloned() {
                return Ok(Self { pattern, regex });
            }
            let regex = Arc::new(krm_gocompat::regex(&pattern).map_err(fault)?);
            if cache.len() < MAX_CACHED {
                cache.insert(pattern.clone(), Arc::clone(&regex));
            }
            Ok(Self { pattern, regex })
        })
    }

    /// It counts characters, as slicing does.
    fn search<'v>(&self, text: &str, heap: Heap<'v>) -> Value<'v> {
        let ends = self
            .regex
            .find(text)
            .map(|found| [found.start(), found.end()].map(|end| text[..end].chars().count()));
        ends.map_or(Value::new_none(), |ends| heap.alloc(AllocList(ends)))
    }

    fn matches<'v>(&self, text: &str, heap: Heap<'v>) -> Value<'v> {
        let found = self.regex.captures_iter(text).map(|groups| {
            let texts = groups
                .iter()
                .map(|group| group.map_or("", |it| it.as_str()));
            heap.alloc(AllocTuple(texts))
        });
        heap.alloc(AllocList(found))
    }

    fn find_all<'v>(&self, text: &str, heap: Heap<'v>) -> Value<'v> {
        heap.alloc(AllocTuple(
            self.regex.find_iter(text).map(|found| found.as_str()),
        ))
    }

    fn split<'v>(&self, text: &str, most_pieces: i32, heap: Heap<'v>) -> Value<'v> {
        let (mut pieces, mut start, mut last_end) = (Vec::new(), 0, 0);
        for separator in self.regex.find_iter(text) {
            if most_pieces > 0 && pieces.len() + 1 >= most_pieces as usize {
                break;
            }
            last_end = separator.start();
            pieces.extend((separator.end() > 0).then(|| &text[start..last_end]));
            start = separator.end();
        }
        pieces.extend(
            (last_end < text.len() || text.is_empty() && !self.pattern.is_empty())
                .then(|| &text[start..]),
        );
        heap.alloc(AllocTuple(pieces))
    }

    fn replace(&self, replacement: &str, text: &str, _count: i32) -> String {
        self.regex.replace_all(text, replacement).into_owned()
    }

    fn with(&self, _flags: i32) -> &Self {
        self
    }
}

#[starlark_module]
pub(super) fn members(builder: &mut GlobalsBuilder) {
    fn compile(pattern: &str, #[starlark(default = 0)] flags: i32) -> starlark::Result<Regexp> {
        Regexp::new(pattern, flags)
    }

    fn search<'v>(
        pattern: &str,
        string: &str,
        #[starlark(default = 0)] flags: i32,
        heap: Heap<'v>,
    ) -> starlark::Result<Value<'v>> {
        Ok(Regexp::new(pattern, flags)?.search(string, heap))
    }

    fn r#match<'v>(
        pattern: &str,
        string: &str,
        #[starlark(default = 0)] flags: i32,
        heap: Heap<'v>,
    ) -> starlark::Result<Value<'v>> {
        Ok(Regexp::new(pattern, flags)?.matches(string, heap))
    }

    fn findall<'v>(
        pattern: &str,
        string: &str,
        #[starlark(default = 0)] flags: i32,
        heap: Heap<'v>,
    ) -> starlark::Result<Value<'v>> {
        Ok(Regexp::new(pattern, flags)?.find_all(string, heap))
    }

    fn split<'v>(
        pattern: &str,
        string: &str,
        #[starlark(default = 0)] maxsplit: i32,
        #[starlark(default = 0)] flags: i32,
        heap: Heap<'v>,
    ) -> starlark::Result<Value<'v>> {
        Ok(Regexp::new(pattern, flags)?.split(string, maxsplit, heap))
    }

    fn sub(
        pattern: &str,
        repl: &str,
        string: &str,
        #[starlark(default = 0)] count: i32,
        #[starlark(default = 0)] flags: i32,
    ) -> starlark::Result<String> {
        Ok(Regexp::new(pattern, flags)?.replace(repl, string, count))
    }
}

#[starlark_module]
fn methods(builder: &mut MethodsBuilder) {
    fn search<'v>(
        this: &Regexp,
        string: &str,
        #[starlark(default = 0)] flags: i32,
        heap: Heap<'v>,
    ) -> starlark::Result<Value<'v>> {
        Ok(this.with(flags).search(string, heap))
    }

    fn r#match<'v>(
        this: &Regexp,
        string: &str,
        #[starlark(default = 0)] flags: i32,
        heap: Heap<'v>,
    ) -> starlark::Result<Value<'v>> {
        Ok(this.with(flags).matches(string, heap))
    }

    fn findall<'v>(
        this: &Regexp,
        string: &str,
        #[starlark(default = 0)] flags: i32,
        heap: Heap<'v>,
    ) -> starlark::Result<Value<'v>> {
        Ok(this.with(flags).find_all(string, heap))
    }

    fn split<'v>(
        this: &Regexp,
        string: &str,
        #[starlark(default = 0)] maxsplit: i32,
        #[starlark(default = 0)] flags: i32,
        heap: Heap<'v>,
    ) -> starlark::Result<Value<'v>> {
        Ok(this.with(flags).split(string, maxsplit, heap))
    }

    fn sub(
        this: &Regexp,
        repl: &str,
        string: &str,
        #[starlark(default = 0)] count: i32,
        #[starlark(default = 0)] flags: i32,
    ) -> starlark::Result<String> {
        Ok(this.with(flags).replace(repl, string, count))
    }
}
