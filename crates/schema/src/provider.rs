use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use tftypes::{Error, Step, Type, Value};

use crate::{Block, Docs};

/// The schema of one resource, data source, provider configuration or the like.
#[derive(Clone, Debug)]
pub struct Schema {
    /// Rises when stored values need upgrading.
    pub version: i64,
    /// The fields.
    pub block: Arc<Block>,
    /// The description and deprecation.
    pub docs: Docs,
}

impl From<Arc<Block>> for Schema {
    fn from(block: Arc<Block>) -> Self {
        Self { version: 0, block, docs: Docs::default() }
    }
}

impl Default for Schema {
    fn default() -> Self {
        Block::new([]).into()
    }
}

/// The kinds of named thing that have a [`Schema`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// A managed resource.
    Resource,
    /// A data source.
    DataSource,
    /// An ephemeral resource.
    Ephemeral,
    /// The query that lists a managed resource of the same name.
    List,
    /// An action.
    Action,
    /// A state store.
    StateStore,
    /// The identity of a managed resource of the same name. Its attributes are required or
    /// optional for import.
    Identity,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 7] = [
        Self::Resource,
        Self::DataSource,
        Self::Ephemeral,
        Self::List,
        Self::Action,
        Self::StateStore,
        Self::Identity,
    ];
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Resource => "resource",
            Self::DataSource => "data source",
            Self::Ephemeral => "ephemeral resource",
            Self::List => "list resource",
            Self::Action => "action",
            Self::StateStore => "state store",
            Self::Identity => "resource identity",
        })
    }
}

/// The signature of a provider function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// The fixed parameters.
    pub parameters: Vec<Parameter>,
    /// The parameter that takes any further arguments.
    pub variadic: Option<Parameter>,
    /// The type of the result.
    pub returns: Type,
    /// One line on what it does.
    pub summary: Cow<'static, str>,
    /// The description and deprecation.
    pub docs: Docs,
}

impl Function {
    /// The parameter that takes the argument at `index`.
    pub fn parameter(&self, index: usize) -> Option<&Parameter> {
        self.parameters.get(index).or(self.variadic.as_ref())
    }

    /// The arguments of a call, by Terraform's rules, or `None` if an unknown among them makes the
    /// result unknown. `read` gives each as a value of its parameter's type. An error about one has
    /// a path that starts with its index.
    pub fn arguments<A>(
        &self,
        given: &[A],
        read: impl Fn(&A, &Type) -> Result<Value, Error>,
    ) -> Result<Option<Vec<Value>>, Error> {
        self.check_arity(given.len())?;
        let parameters = (0..).map_while(|index| self.parameter(index));
        let argument = |(index, (given, parameter)): (usize, (&A, &Parameter))| {
            let locate = |error: Error| error.within(Step::Index(index));
            let argument = read(given, &parameter.ty).map_err(locate)?;
            if argument.is_null() && !parameter.allows_null {
                return Err(locate(Error::new("it cannot be null")));
            }
            Ok((parameter.allows_unknown || argument.is_wholly_known()).then_some(argument))
        };
        given.iter().zip(parameters).enumerate().map(argument).collect()
    }

    /// Fails unless the function takes `count` arguments.
    fn check_arity(&self, count: usize) -> Result<(), Error> {
        let fixed = self.parameters.len();
        if count == fixed || count > fixed && self.variadic.is_some() {
            return Ok(());
        }
        let least = if self.variadic.is_some() { "at least " } else { "" };
        let plural = if fixed == 1 { "" } else { "s" };
        Err(Error::mismatch(format_args!("{least}{fixed} argument{plural}"), count))
    }
}

/// One parameter of a [`Function`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// The name, for documentation and errors.
    pub name: Cow<'static, str>,
    /// The type of the argument.
    pub ty: Type,
    /// Whether the argument may be null.
    pub allows_null: bool,
    /// Whether the function is called when the argument holds an unknown.
    pub allows_unknown: bool,
    /// The description.
    pub docs: Docs,
}

/// Everything that a provider declares.
#[derive(Clone, Debug, Default)]
pub struct ProviderSchema {
    /// The `provider` block.
    pub provider: Schema,
    /// The `provider_meta` block, if modules may have one.
    pub provider_meta: Option<Schema>,
    /// The functions, by name.
    pub functions: BTreeMap<String, Function>,
    sections: [BTreeMap<String, Schema>; Kind::ALL.len()],
}

impl ProviderSchema {
    /// The schemas of one kind, by name.
    pub fn section(&self, kind: Kind) -> &BTreeMap<String, Schema> {
        &self.sections[kind as usize]
    }

    /// The same, to change.
    pub fn section_mut(&mut self, kind: Kind) -> &mut BTreeMap<String, Schema> {
        &mut self.sections[kind as usize]
    }
}

/// Whether `name` is the source address `source`, or its last parts, as `aws` and `hashicorp/aws`
/// are of `registry.terraform.io/hashicorp/aws`.
pub fn names_source(name: &str, source: &str) -> bool {
    source.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

#[cfg(test)]
mod tests {
    use super::names_source;

    #[test]
    fn only_whole_parts_name_a_source() {
        let names = ["aws", "hashicorp/aws", "example.com/hashicorp/aws", "ws", "hashicorp", ""];
        let found = names.map(|name| names_source(name, "example.com/hashicorp/aws"));
        assert_eq!(found, [true, true, true, false, false, false]);
    }
}
