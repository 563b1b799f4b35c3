//! A `List`, or a typed list such as `RoleBindingList`, which only wraps other resources.

use krm_yaml::{Entry, NodeRef};

use crate::{Context, KubeObject, Processor, ResourceList, Result};

impl KubeObject {
    /// Whether it is a `List` or a typed list such as `ConfigMapList`.
    ///
    /// A custom resource such as `AllowList` is no list: it has a name, and its `items` are not
    /// resources of the kind `Allow`.
    pub fn is_list(&self) -> bool {
        let Some(member_kind) = self.kind().strip_suffix("List") else {
            return false;
        };
        let Some(items) = self.root().get("items") else {
            return false;
        };
        let has_no_name = member_kind.is_empty() || self.name().is_empty();
        let is_member = |item: NodeRef<'_>| {
            item.is_mapping()
                && (has_no_name || item.get("kind").and_then(NodeRef::text) == Some(member_kind))
        };
        member_kind != "Resource"
            && (items.is_sequence() || items.is_null())
            && (has_no_name || !items.is_empty())
            && items.items().all(is_member)
    }

    /// The members of a [list](Self::is_list), each with the list's file, index and package.
    ///
    /// The API server leaves `apiVersion` and `kind` out of the members of a typed list. Such a member
    /// gets them here, and [`set_list_members`](Self::set_list_members) takes them off again.
    pub fn list_members(&self) -> Result<Vec<Self>> {
        let entries = self.root().get("items").into_iter();
        let member = |entry: krm_yaml::EntryRef<'_>| {
            let mut member = Self::from_entry(entry.to_entry())?;
            member.take_place_of(self);
            if let Some(implied) = self.implied_type().filter(|_| is_untyped(member.root())) {
                let map = member.root_mut().make_mapping()?;
                for (position, (key, value)) in implied.into_iter().enumerate() {
                    map.insert_entry(position, Entry::new(value).with_key(key));
                }
            }
            Ok(member)
        };
        entries.flat_map(NodeRef::entries).map(member).collect()
    }

    /// Makes these the members of a [list](Self::is_list). Those that are unedited keep their text.
    pub fn set_list_members(&mut self, members: impl IntoIterator<Item = Self>) -> Result<()> {
        let old = self.root().get("items").into_iter();
        let had_untyped = old.flat_map(NodeRef::items).any(is_untyped);
        let implied = self.implied_type().filter(|_| had_untyped);
        let mut entries = Vec::new();
        for mut member in members {
            let was_added = |(key, value): &(&str, &str)| {
                let node = member.root().get(key);
                node.is_some_and(|node| node.is_edited() && node.text() == Some(value))
            };
            if let Some(implied) = implied.filter(|pairs| pairs.iter().all(was_added)) {
                for (key, _) in implied {
                    member.remove([key]);
                }
            }
            entries.push(member.entry);
        }
        if entries.is_empty() && self.root().get("items").is_none_or(NodeRef::is_empty) {
            return Ok(());
        }
        self.edit_tree(|root| {
            *root.make_at(["items"])?.make_sequence()?.entries_mut() = entries;
            Ok(())
        })
    }

    fn implied_type(&self) -> Option<[(&str, &str); 2]> {
        let kind = self.kind().strip_suffix("List")?;
        (!kind.is_empty()).then(|| [("apiVersion", self.api_version()), ("kind", kind)])
    }
}

fn is_untyped(member: NodeRef<'_>) -> bool {
    member.get("kind").is_none() && member.get("apiVersion").is_none()
}

/// Lets a function see the members of each `List` or typed list in the place of that list.
///
/// Afterwards the members go back into their list as the function left them. One that it removed is
/// gone from the list, and a [new copy](KubeObject::copy_as_new) of one stands by itself. A list that
/// is marked as local config stays closed.
///
/// ```
/// use krm_sdk::{Context, ResourceList};
///
/// let function = krm_sdk::with_list_members(|_: &Context, list: &mut ResourceList| {
///     list.items.iter_mut().try_for_each(|item| item.set_namespace("shop"))
/// });
/// let input = "
/// kind: ResourceList
/// items: [{apiVersion: v1, kind: List, items: [{kind: Service, metadata: {name: web}}]}]
/// ";
/// let output = krm_sdk::run(&function, &Context::new(), input);
/// assert!(output.text.contains("kind: List, items: [{kind: Service, metadata: {name: web, namespace: shop}}]"));
/// ```
pub fn with_list_members(function: impl Processor + Send + Sync) -> impl Processor + Send + Sync {
    move |context: &Context, list: &mut ResourceList| process_members(&function, context, list)
}

/// Runs a function on the members of the lists among the items, and closes the lists again.
pub(crate) fn process_members(
    function: &impl Processor,
    context: &Context,
    list: &mut ResourceList,
) -> Result<()> {
    if !list.items.iter().any(can_open) {
        return function.process(context, list);
    }
    let mut lists = Vec::new();
    let mut members = Vec::new();
    open(list.items.clone(), &mut lists, &mut members)?;
    list.items = members;
    let outcome = function.process(context, list);
    list.items = close(std::mem::take(&mut list.items), lists)?;
    outcome
}

/// The items with members in the place of each list that `opens` accepts, at any depth. A list that
/// is local config stays closed, since its members do not have that mark.
pub fn flatten_lists(
    items: Vec<KubeObject>,
    opens: impl Fn(&KubeObject) -> bool + Copy,
) -> Result<Vec<KubeObject>> {
    let mut flat = Vec::new();
    for item in items {
        if can_open(&item) && opens(&item) {
            flat.extend(flatten_lists(item.list_members()?, opens)?);
        } else {
            flat.push(item);
        }
    }
    Ok(flat)
}

fn can_open(item: &KubeObject) -> bool {
    item.is_list() && !item.is_local_config()
}

struct OpenList {
    object: KubeObject,
    /// The position in the opened items at which its members start.
    start: usize,
}

/// Moves the lists to `lists`, an outer one before those in it, and all else to `opened`.
fn open(
    items: Vec<KubeObject>,
    lists: &mut Vec<OpenList>,
    opened: &mut Vec<KubeObject>,
) -> Result<()> {
    for object in items {
        if !can_open(&object) {
            opened.push(object);
            continue;
        }
        let mut members = object.list_members()?;
        for member in &mut members {
            member.placement_mut().open_list = Some(lists.len());
        }
        let start = opened.len();
        lists.push(OpenList { object, start });
        open(members, lists, opened)?;
    }
    Ok(())
}

/// Puts the members back. Each list stands where its first member is now, or else where it was.
fn close(items: Vec<KubeObject>, mut lists: Vec<OpenList>) -> Result<Vec<KubeObject>> {
    /// Orders siblings. The second number puts an empty list before the item that followed it.
    type Rank = (usize, usize);
    let mut members: Vec<Vec<(Rank, KubeObject)>> = vec![Vec::new(); lists.len()];
    let mut top = Vec::new();
    let mut place = |members: &mut [Vec<_>], rank: Rank, item: KubeObject| {
        let siblings = item.open_list().and_then(|at| members.get_mut(at));
        siblings.unwrap_or(&mut top).push((rank, item));
    };
    for (position, item) in items.into_iter().enumerate() {
        place(&mut members, (position, usize::MAX), item);
    }
    while let (Some(OpenList { mut object, start }), Some(mut own)) = (lists.pop(), members.pop()) {
        own.sort_by_key(|(rank, _)| *rank);
        let rank = own.first().map_or((start, lists.len()), |(rank, _)| *rank);
        object.set_list_members(own.into_iter().map(|(_, member)| member))?;
        place(&mut members, rank, object);
    }
    top.sort_by_key(|(rank, _)| *rank);
    Ok(top.into_iter().map(|(_, item)| item).collect())
}
