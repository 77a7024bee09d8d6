//! No files import each other in a circle.
//!
//! A file imports the files that define what it names. Declaring a module or passing a name on
//! with `pub use` is no import, and neither is anything in a test.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::PathBuf,
};

use syn::{Attribute, Item, UseTree, Visibility, visit::Visit};

/// Such as `["write", "link"]`.
type Name = Vec<String>;

#[derive(Default)]
struct Module {
    file: PathBuf,
    /// What each name brought in by `use` stands for.
    aliases: BTreeMap<String, Name>,
    named: Vec<Name>,
}

#[derive(Default)]
struct Crate(BTreeMap<Name, Module>);

impl Crate {
    fn read(&mut self, name: Name, file: PathBuf) {
        let syntax = syn::parse_file(&fs::read_to_string(&file).unwrap()).unwrap();
        let mut module = Module::default();
        for item in &syntax.items {
            match item {
                Item::Mod(child) if is_test(&child.attrs) => {}
                Item::Mod(child) if child.content.is_none() => {
                    let folder = match file.file_stem().unwrap().to_str() {
                        Some("lib" | "main" | "mod") => file.with_file_name(""),
                        _ => file.with_extension(""),
                    };
                    let child = child.ident.to_string();
                    let files = [format!("{child}.rs"), format!("{child}/mod.rs")];
                    let found = files
                        .iter()
                        .map(|file| folder.join(file))
                        .find(|file| file.exists());
                    self.read([name.clone(), vec![child]].concat(), found.unwrap());
                }
                item => module.visit_item(item),
            }
        }
        self.0.insert(name, Module { file, ..module });
    }

    /// The module that defines what `path` means in the module `within`.
    fn definer(&self, within: &Name, path: &[String]) -> Name {
        let Some((first, rest)) = path.split_first() else {
            return within.clone();
        };
        let child = [within.clone(), vec![first.clone()]].concat();
        let alias = self
            .0
            .get(within)
            .and_then(|module| module.aliases.get(first));
        match (first.as_str(), alias) {
            ("crate", _) => self.definer(&Name::new(), rest),
            ("self", _) => self.definer(within, rest),
            ("super", _) => self.definer(&within.split_last().unwrap().1.to_vec(), rest),
            // A module and a function in it may share a name.
            (_, Some(alias)) if rest.is_empty() && alias.first() != Some(first) => {
                self.definer(within, alias)
            }
            _ if self.0.contains_key(&child) => self.definer(&child, rest),
            (_, Some(alias)) if alias.first() != Some(first) => {
                self.definer(within, &[alias, rest].concat())
            }
            _ => within.clone(),
        }
    }

    fn imports(&self, name: &Name) -> BTreeSet<Name> {
        let named = self
            .0
            .get(name)
            .into_iter()
            .flat_map(|module| &module.named);
        let definers = named.map(|path| self.definer(name, path));
        definers.filter(|definer| definer != name).collect()
    }

    /// The shortest way of imports from `start` back to it.
    fn circle(&self, start: &Name) -> Option<Vec<Name>> {
        let mut ways = std::collections::VecDeque::from([vec![start.clone()]]);
        let mut seen = BTreeSet::new();
        while let Some(way) = ways.pop_front() {
            for next in self.imports(way.last()?) {
                if next == *start {
                    return Some(way);
                }
                if seen.insert(next.clone()) {
                    ways.push_back([way.clone(), vec![next]].concat());
                }
            }
        }
        None
    }
}

impl Module {
    fn note_use(&mut self, mut path: Name, tree: &UseTree, is_import: bool) {
        let (last, alias) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.note_use(path, &step.tree, is_import);
            }
            UseTree::Group(group) => {
                let items = group.items.iter();
                return items.for_each(|tree| self.note_use(path.clone(), tree, is_import));
            }
            UseTree::Name(name) if name.ident == "self" => (None, path.last().cloned()),
            UseTree::Name(name) => (Some(&name.ident), Some(name.ident.to_string())),
            UseTree::Rename(name) => (Some(&name.ident), Some(name.rename.to_string())),
            UseTree::Glob(_) => (None, None),
        };
        path.extend(last.map(ToString::to_string));
        self.named.extend(is_import.then(|| path.clone()));
        self.aliases.extend(alias.map(|alias| (alias, path)));
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        if !is_test(&item.attrs) {
            self.note_use(
                Name::new(),
                &item.tree,
                matches!(item.vis, Visibility::Inherited),
            );
        }
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        let name: Name = path
            .segments
            .iter()
            .map(|step| step.ident.to_string())
            .collect();
        // A single word in lower case is most often a variable.
        if name.len() > 1 || name.concat().starts_with(char::is_uppercase) {
            self.named.push(name);
        }
        syn::visit::visit_path(self, path);
    }
}

fn is_test(attributes: &[Attribute]) -> bool {
    let mut lists = attributes
        .iter()
        .filter_map(|attribute| attribute.meta.require_list().ok());
    lists.any(|list| list.path.is_ident("cfg") && list.tokens.to_string() == "test")
}

fn circles_in(root: PathBuf) -> BTreeSet<String> {
    let mut tree = Crate::default();
    let folder = root.with_file_name("");
    tree.read(Name::new(), root);
    let circles = tree.0.keys().filter_map(|name| tree.circle(name));
    let describe = |mut circle: Vec<Name>| {
        let first = circle
            .iter()
            .position(|name| Some(name) == circle.iter().min());
        circle.rotate_left(first.unwrap());
        let files = circle
            .iter()
            .filter_map(|name| tree.0.get(name)?.file.strip_prefix(&folder).ok());
        let files: Vec<_> = files.map(|file| file.display().to_string()).collect();
        files.join(" -> ")
    };
    circles.map(describe).collect()
}

#[test]
fn no_crate_has_import_circles() {
    let xtask = std::env::current_dir().unwrap();
    let crates = fs::read_dir(xtask.with_file_name("crates")).unwrap();
    let roots = crates.map(|entry| entry.unwrap().path().join("src/lib.rs"));
    let mut found = String::new();
    for root in roots.chain([xtask.join("src/main.rs")]) {
        for circle in circles_in(root.clone()) {
            found += &format!("\n{}: {circle}", root.with_file_name("").display());
        }
    }
    assert!(found.is_empty(), "{found}");
}

#[test]
fn a_circle_through_a_re_export_is_found() {
    let folder = tempfile::tempdir().unwrap();
    for (file, text) in [
        ("lib.rs", "mod a; mod b; mod c; pub use a::A;"),
        ("a.rs", "pub struct A(crate::b::B);"),
        ("b.rs", "use crate::A; pub struct B(Box<A>);"),
        ("c.rs", "use crate::A;"),
    ] {
        fs::write(folder.path().join(file), text).unwrap();
    }
    assert_eq!(
        circles_in(folder.path().join("lib.rs")),
        ["a.rs -> b.rs".to_owned()].into()
    );
}
