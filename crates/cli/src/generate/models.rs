//! Blocks and object types as the structs that stand for them, with each distinct one made once.

use std::collections::{BTreeMap, HashMap, HashSet};

use tfschema::{Block, Docs, Field, Nested, Nesting, Presence, Shape};
use tftypes::{Text, Type};

/// The position of a struct in [`Models::nested`].
pub(super) type Id = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum RustType {
    Leaf(&'static str),
    Model(Id),
    /// Such as `Vec` and its element.
    Generic(&'static str, Box<RustType>),
}

impl RustType {
    pub(super) fn within(self, wrapper: &'static str) -> Self {
        Self::Generic(wrapper, self.into())
    }

    fn collected(self, nesting: Nesting) -> Self {
        match nesting {
            Nesting::List => self.within("Vec"),
            Nesting::Set => self.within("Set"),
            Nesting::Map => self.within("BTreeMap"),
            Nesting::Single | Nesting::Group => self,
        }
    }

    pub(super) fn model(&self) -> Option<Id> {
        match self {
            Self::Leaf(_) => None,
            Self::Model(id) => Some(*id),
            Self::Generic(_, inner) => inner.model(),
        }
    }
}

/// One field of a struct.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Member {
    pub(super) name: Text,
    pub(super) ty: RustType,
    /// What goes in `#[tf(…)]`, apart from what follows from the name and the docs.
    pub(super) options: Vec<String>,
    pub(super) docs: Docs,
}

/// A struct for a nested block or object.
pub(super) struct NestedModel {
    pub(super) members: Vec<Member>,
    /// How often each field name holds it.
    uses: BTreeMap<Text, usize>,
    /// The name of what first held it.
    pub(super) parent: Text,
}

impl NestedModel {
    pub(super) fn commonest_name(&self) -> &str {
        self.uses.iter().max_by_key(|(_, count)| **count).map_or("", |(name, _)| name)
    }
}

#[derive(Default)]
pub(super) struct Models {
    pub(super) nested: Vec<NestedModel>,
    /// Where the generated schema differs from the given one.
    pub(super) approximations: Vec<String>,
    by_members: HashMap<Vec<Member>, Id>,
    by_block: HashMap<*const Block, Id>,
}

/// The names from a type's own down to a field's.
type Trail<'a> = &'a [Text];

impl Models {
    pub(super) fn members(&mut self, block: &Block, trail: Trail<'_>) -> Vec<Member> {
        let member = |field: &Field| {
            self.member(field, &[trail, std::slice::from_ref(&field.name)].concat())
        };
        block.fields().iter().map(member).collect()
    }

    fn member(&mut self, field: &Field, trail: Trail<'_>) -> Member {
        let mut options = Vec::new();
        let mut ty = match &field.shape {
            Shape::Value(ty) => self.value_type(ty, trail),
            Shape::Attributes(nested) | Shape::Blocks(nested) => self.nested_type(nested, trail),
        };
        if let Shape::Blocks(Nested { nesting, min_items, max_items, .. }) = &field.shape {
            options.push("block".to_owned());
            match nesting {
                Nesting::Group => options.push("optional".to_owned()),
                Nesting::Single if *min_items == 0 => ty = ty.within("Option"),
                Nesting::Single | Nesting::Map => {}
                Nesting::List | Nesting::Set => {
                    options.extend((*min_items > 0).then(|| format!("min = {min_items}")));
                    options.extend(max_items.map(|max| format!("max = {max}")));
                }
            }
        } else {
            let holds_model = |ty: &RustType| match ty {
                RustType::Generic(_, element) => matches!(**element, RustType::Model(_)),
                other => matches!(other, RustType::Model(_)),
            };
            options.extend(
                (field.nested().is_none() && holds_model(&ty)).then(|| "object".to_owned()),
            );
            options.extend(
                (field.presence == Presence::OptionalComputed).then(|| "optional".to_owned()),
            );
            if field.write_only {
                ty = ty.within("WriteOnly");
                options.extend(field.sensitive.then(|| "sensitive".to_owned()));
            } else if field.sensitive {
                ty = ty.within("Sensitive");
            }
            ty = match field.presence {
                Presence::Required => ty,
                Presence::Optional => ty.within("Option"),
                Presence::Computed | Presence::OptionalComputed => ty.within("Computed"),
            };
        }
        Member { name: field.name.clone(), ty, options, docs: field.docs.clone() }
    }

    fn nested_type(
        &mut self,
        Nested { block, nesting, .. }: &Nested,
        trail: Trail<'_>,
    ) -> RustType {
        // Without this, a block that is shared at many levels would take exponential time.
        let id = self.by_block.get(&(&raw const **block)).copied().unwrap_or_else(|| {
            let members = self.members(block, trail);
            self.intern(members, trail)
        });
        self.by_block.insert(&raw const **block, id);
        self.used(id, trail).collected(*nesting)
    }

    pub(super) fn value_type(&mut self, ty: &Type, trail: Trail<'_>) -> RustType {
        match ty {
            Type::Bool => RustType::Leaf("bool"),
            Type::Number => RustType::Leaf("Number"),
            Type::String => RustType::Leaf("String"),
            Type::Dynamic => RustType::Leaf("Value"),
            Type::List(element) => self.value_type(element, trail).collected(Nesting::List),
            Type::Set(element) => self.value_type(element, trail).collected(Nesting::Set),
            Type::Map(element) => self.value_type(element, trail).collected(Nesting::Map),
            Type::Object(object)
                if object.attributes().iter().all(|it| Field::is_valid_name(&it.name)) =>
            {
                let fields = object.attributes().iter();
                let block = Block::new(
                    fields.map(|it| Field::new(it.name.clone(), it.ty.clone(), Presence::Optional)),
                );
                let members = self.members(&block, trail);
                let id = self.intern(members, trail);
                self.used(id, trail)
            }
            Type::Object(_) | Type::Tuple(_) => {
                let path = trail.iter().map(Text::as_str).collect::<Vec<_>>().join(".");
                self.approximations
                    .push(format!("{path} takes any value, since no model has the type {ty}"));
                RustType::Leaf("Value")
            }
        }
    }

    fn intern(&mut self, members: Vec<Member>, trail: Trail<'_>) -> Id {
        *self.by_members.entry(members).or_insert_with_key(|members| {
            let parent = trail[trail.len().saturating_sub(2)].clone();
            self.nested.push(NestedModel {
                members: members.clone(),
                uses: BTreeMap::new(),
                parent,
            });
            self.nested.len() - 1
        })
    }

    fn used(&mut self, id: Id, trail: Trail<'_>) -> RustType {
        *self.nested[id].uses.entry(trail[trail.len() - 1].clone()).or_default() += 1;
        RustType::Model(id)
    }

    /// The structs that `types` need, outermost first.
    pub(super) fn reachable<'a>(&self, types: impl Iterator<Item = &'a RustType>) -> Vec<Id> {
        let mut seen = HashSet::new();
        let mut found: Vec<Id> =
            types.filter_map(RustType::model).filter(|id| seen.insert(*id)).collect();
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            let inner = self.nested[id].members.iter().filter_map(|member| member.ty.model());
            found.extend(inner.filter(|id| seen.insert(*id)));
            next += 1;
        }
        found
    }
}
