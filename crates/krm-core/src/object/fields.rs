//! An object's fields by path, as nodes or as Rust types, and their comments.

use krm_yaml::{Entry, EntryRef, Node, NodeRef, Path, Step};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, KubeObject, Result};

impl KubeObject {
    /// The value at a path such as `spec.ports[0].name`. Prefer [`get`](Self::get) for a Rust type.
    pub fn at(&self, path: impl Into<Path>) -> Option<NodeRef<'_>> {
        self.root().at(path)
    }

    /// As [`at`](Self::at), for a path that you keep. It saves a copy of that path.
    pub fn follow(&self, path: &Path) -> Option<NodeRef<'_>> {
        self.root().follow(path.steps())
    }

    /// The value at a path, to edit.
    pub fn at_mut(&mut self, path: impl Into<Path>) -> Option<&mut Node> {
        self.root_mut().at_mut(path)
    }

    /// The value at a path as a Rust type. Absent or null is `None`; a wrong type, there or on the way, is an error.
    ///
    /// ```
    /// let service = krm_sdk::KubeObject::parse("spec: {ports: [{port: 80}]}")?;
    /// assert_eq!(service.get::<u16>("spec.ports[0].port")?, Some(80));
    /// assert_eq!(service.get::<String>("spec.type")?, None);
    /// assert!(service.get::<u16>("spec.ports").is_err());
    /// # Ok::<(), krm_sdk::Error>(())
    /// ```
    pub fn get<'a, T: Deserialize<'a>>(&'a self, path: impl Into<Path>) -> Result<Option<T>> {
        let path = path.into();
        let fail = |error: krm_yaml::Error, depth: usize| {
            Error::in_object(self, &error.under(&path.steps()[..depth]))
        };
        let mut node = self.root();
        for (depth, step) in path.steps().iter().enumerate() {
            let next = match step {
                Step::Key(key) if node.is_mapping() => node.get(key),
                Step::Index(index) if node.is_sequence() => node.item(*index),
                Step::Key(_) => return Err(fail(node.mismatch("a map"), depth)),
                Step::Index(_) => return Err(fail(node.mismatch("a list"), depth)),
            };
            match next {
                Some(next) if !next.is_null() => node = next,
                _ => return Ok(None),
            }
        }
        node.decode()
            .map(Some)
            .map_err(|error| fail(error, path.steps().len()))
    }

    /// Sets the value at a path from a Rust type, and creates what is absent or null on the way. All that is equal
    /// already keeps its text, comments and order.
    ///
    /// ```
    /// let mut web = krm_sdk::KubeObject::parse("replicas: 1 # for now\n")?;
    /// web.set("replicas", &3)?;
    /// // A key with a dot in it needs the array form of a path.
    /// web.set(["nodeSelector", "example.org/pool"], "fast")?;
    /// let expected = "replicas: 3 # for now\nnodeSelector:\n  example.org/pool: fast\n";
    /// assert_eq!(web.to_yaml()?, expected);
    /// # Ok::<(), krm_sdk::Error>(())
    /// ```
    pub fn set<T: Serialize + ?Sized>(&mut self, path: impl Into<Path>, value: &T) -> Result<()> {
        let path = path.into();
        let value =
            Node::encode(value).map_err(|error| Error::in_object(self, &error.under(&path)))?;
        self.edit_tree(|root| root.make_at(path).map(|node| node.update(value.view())))
    }

    /// Makes the value at a path a string that every YAML reader takes for one. Otherwise as [`set`](Self::set).
    pub fn set_string(&mut self, path: impl Into<Path>, value: &str) -> Result<()> {
        self.edit_tree(|root| root.make_at(path).map(|node| node.set_string(value)))
    }

    /// Sets keys of the map at a path as [`set_string`](Self::set_string) does. New keys go last, in the given order.
    pub fn set_strings<'a>(
        &mut self,
        path: impl Into<Path>,
        pairs: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<()> {
        let path = path.into();
        self.edit_tree(|root| {
            let map = root.make_along(path.steps())?;
            if !map.view().is_mapping() {
                map.make_mapping().map_err(|error| error.under(path))?;
            }
            for (key, value) in pairs {
                map.make_along(&[key.into()])?.set_string(value);
            }
            Ok(())
        })
    }

    /// Removes the field or element at a path, with its comments.
    pub fn remove(&mut self, path: impl Into<Path>) -> Option<Node> {
        self.root_mut().remove_at(path).map(Entry::into_value)
    }

    /// The whole object as a Rust type.
    pub fn decode<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        self.root()
            .decode()
            .map_err(|error| Error::in_object(self, &error))
    }

    /// Edits the object as a Rust type, and writes back only what `change` changed. Fields that the type does not know
    /// stay. Prefer [`update`](Self::update) to drop them.
    ///
    /// An element of a list keeps its unknown fields as long as it keeps its `name`, or when only
    /// its name changes. To rename an element and also change it, make two edits.
    ///
    /// ```
    /// #[derive(serde::Deserialize, serde::Serialize)]
    /// struct Kiln {
    ///     heat: u32,
    /// }
    ///
    /// let mut kiln = krm_sdk::KubeObject::parse("heat: 900 # celsius\nfuel: wood\n")?;
    /// kiln.edit(|kiln: &mut Kiln| kiln.heat += 50)?;
    /// assert_eq!(kiln.to_yaml()?, "heat: 950 # celsius\nfuel: wood\n");
    /// # Ok::<(), krm_sdk::Error>(())
    /// ```
    pub fn edit<T: DeserializeOwned + Serialize, R>(
        &mut self,
        change: impl FnOnce(&mut T) -> R,
    ) -> Result<R> {
        let mut value: T = self.decode()?;
        let before = Node::encode(&value)?;
        let outcome = change(&mut value);
        self.root_mut()
            .patch(before.view(), Node::encode(&value)?.view());
        Ok(outcome)
    }

    /// Makes the object's data equal to another's, host annotations aside, and keeps the text of all that is equal.
    pub fn update(&mut self, new: &KubeObject) -> Result<()> {
        let mut new = new.copy_as_new();
        for (key, value) in self.host_annotations() {
            new.set_annotation(key, value)?;
        }
        self.root_mut().update(new.root());
        Ok(())
    }

    /// Runs an edit of the tree, and names this object in its error.
    pub fn edit_tree<R>(
        &mut self,
        edit: impl FnOnce(&mut Node) -> krm_yaml::Result<R>,
    ) -> Result<R> {
        edit(self.root_mut()).map_err(|error| Error::in_object(self, &error))
    }

    /// The comment on the line of a field, from its `#`.
    pub fn line_comment(&self, path: impl Into<Path>) -> Option<&str> {
        self.entry_at(path.into())?.line_comment()
    }

    /// The comment lines above a field or, for the empty path, above the object.
    pub fn head_comment(&self, path: impl Into<Path>) -> Option<String> {
        self.entry_at(path.into())?.head_comment()
    }

    /// Sets or removes the comment on the line of a field, which must exist.
    pub fn set_line_comment(&mut self, path: impl Into<Path>, comment: Option<&str>) -> Result<()> {
        self.edit_entry(&path.into(), |entry| entry.set_line_comment(comment))
    }

    /// Sets or removes the comment lines above a field, which must exist, or for the empty path above the object.
    pub fn set_head_comment(&mut self, path: impl Into<Path>, comment: Option<&str>) -> Result<()> {
        self.edit_entry(&path.into(), |entry| entry.set_head_comment(comment))
    }

    fn entry_at(&self, mut path: Path) -> Option<EntryRef<'_>> {
        match path.pop() {
            None => Some(self.entry.view()),
            Some(Step::Key(key)) => self.at(path)?.entry(&key),
            Some(Step::Index(index)) => {
                let list = self.at(path).filter(|parent| parent.is_sequence())?;
                list.entries().nth(index)
            }
        }
    }

    fn edit_entry(&mut self, path: &Path, edit: impl FnOnce(&mut Entry)) -> Result<()> {
        let entry = if path.is_empty() {
            Some(self.entry_mut())
        } else {
            self.root_mut().entry_at_mut(path)
        };
        entry
            .map(edit)
            .ok_or_else(|| Error::new("there is no such field to comment on").at(self, path))
    }
}
