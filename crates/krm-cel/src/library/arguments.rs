//! Reading the arguments of a function, and making its result.

use cel::ExecutionError;
use cel::common::types::{CelBool, CelInt, CelList, CelOptional, CelString};
use cel::common::value::{CowVal, Val};

pub(super) type Result<T> = std::result::Result<T, ExecutionError>;
pub(super) type Returned<'b, 'v> = Result<CowVal<'b, 'v>>;

pub(super) fn fault(message: impl ToString) -> ExecutionError {
    ExecutionError::function_error("", message)
}

pub(super) fn wrong_type(value: &dyn Val, want: &str) -> ExecutionError {
    ExecutionError::UnexpectedType {
        got: value.get_type().name().to_owned(),
        want: want.to_owned(),
    }
}

pub(super) fn as_text<'a>(value: &'a CowVal<'_, '_>) -> Result<&'a str> {
    let text = value.downcast_ref::<CelString<'_>>().map(CelString::inner);
    text.ok_or_else(|| wrong_type(value.as_ref(), "string"))
}

pub(super) fn as_integer(value: &CowVal<'_, '_>) -> Result<i64> {
    let integer = value
        .downcast_ref::<CelInt>()
        .map(|integer| *integer.inner());
    integer.ok_or_else(|| wrong_type(value.as_ref(), "int"))
}

pub(super) fn as_flag(value: &CowVal<'_, '_>) -> Result<bool> {
    let flag = value.downcast_ref::<CelBool>().map(|flag| *flag.inner());
    flag.ok_or_else(|| wrong_type(value.as_ref(), "bool"))
}

pub(super) fn as_list<'a, 'v>(value: &'a CowVal<'_, 'v>) -> Result<&'a [Box<dyn Val + 'v>]> {
    let list = value.downcast_ref::<CelList<'v>>().map(CelList::inner);
    list.ok_or_else(|| wrong_type(value.as_ref(), "list"))
}

pub(super) fn flag<'b, 'v>(value: bool) -> Returned<'b, 'v> {
    Ok(CowVal::owned(CelBool::from(value)))
}

pub(super) fn integer<'b, 'v>(value: impl TryInto<i64>) -> Returned<'b, 'v> {
    let value = value.try_into().map_err(|_| fault("integer overflow"))?;
    Ok(CowVal::owned(CelInt::from(value)))
}

pub(super) fn text<'b, 'v>(value: impl Into<String>) -> Returned<'b, 'v> {
    Ok(CowVal::owned(CelString::from(value.into())))
}

pub(super) fn list_of_texts<'v>(
    texts: impl IntoIterator<Item = impl Into<String>>,
) -> Box<dyn Val + 'v> {
    let boxed = |text: String| Box::new(CelString::from(text)) as Box<dyn Val + 'v>;
    let items: Vec<_> = texts.into_iter().map(|text| boxed(text.into())).collect();
    Box::new(CelList::from(items))
}

pub(super) fn optional<'b, 'v>(value: Option<Box<dyn Val + 'v>>) -> Returned<'b, 'v> {
    Ok(CowVal::owned(
        value.map_or_else(CelOptional::none, CelOptional::of),
    ))
}
