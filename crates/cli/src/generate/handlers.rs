//! What one file of a provider declares: its models, and handlers that are still to be written.

use tfschema::{Docs, Function, Kind, Parameter, ProviderSchema, Schema};
use tftypes::Error;

use super::models::{Member, Models, RustType};
use super::names::Names;
use super::source::{self, Source};

/// A struct that is the whole schema of something.
pub(super) struct Root {
    name: String,
    docs: Docs,
    version: i64,
    members: Vec<Member>,
}

/// The provider's configuration, or one of its types or functions.
pub(super) struct Item<'a> {
    /// Its name in configuration, or the provider's address.
    name: &'a str,
    what: What<'a>,
    /// The names that its file has taken.
    pub(super) names: Names,
}

enum What<'a> {
    Provider { name: String, config: Root, meta: Option<Root> },
    Type { kind: Kind, model: Root, identity: Option<Root>, filter: Option<Root> },
    Function { ident: String, function: &'a Function, parameters: Vec<RustType>, returns: RustType },
}

impl Root {
    fn new(
        models: &mut Models,
        name: String,
        owner: &str,
        kind: Option<Kind>,
        schema: &Schema,
    ) -> Result<Self, String> {
        schema
            .check(kind)
            .map_err(|error: Error| format!("the schema of {owner} is not valid: {error}"))?;
        let members = models.members(&schema.block, &[owner.into()]);
        Ok(Self { name, docs: schema.docs.clone(), version: schema.version, members })
    }
}

impl<'a> Item<'a> {
    pub(super) fn provider(
        models: &mut Models,
        source: &'a str,
        short: &str,
        all: &ProviderSchema,
    ) -> Result<Self, String> {
        let mut names = Names::default();
        let name = names.model(short, "the");
        let config =
            Root::new(models, names.model("config", short), "provider", None, &all.provider)?;
        let meta = |meta| {
            Root::new(models, names.model("meta", short), "provider_meta", Some(Kind::Action), meta)
        };
        let meta = all.provider_meta.as_ref().map(meta).transpose()?;
        Ok(Self { name: source, what: What::Provider { name, config, meta }, names })
    }

    /// `short` is `name` without the provider's in front.
    pub(super) fn of_kind(
        models: &mut Models,
        kind: Kind,
        name: &'a str,
        short: &str,
        all: &ProviderSchema,
    ) -> Result<Self, String> {
        let mut names = Names::default();
        let mut root = |kind: Kind, ident: &str| {
            let schema = all.section(kind).get(name);
            schema
                .map(|schema| {
                    Root::new(models, names.model(ident, "the"), name, Some(kind), schema)
                })
                .transpose()
        };
        let model = root(kind, short)?.expect("the name is from that section");
        let identity =
            if kind == Kind::Resource { root(Kind::Identity, "identity")? } else { None };
        let filter = if identity.is_some() { root(Kind::List, "filter")? } else { None };
        Ok(Self { name, what: What::Type { kind, model, identity, filter }, names })
    }

    pub(super) fn function(models: &mut Models, name: &'a str, function: &'a Function) -> Self {
        let parameter = |parameter: &Parameter| {
            let ty = models.value_type(&parameter.ty, &[name.into(), (*parameter.name).into()]);
            if parameter.allows_null { ty.within("Option") } else { ty }
        };
        let parameters =
            function.parameters.iter().chain(&function.variadic).map(parameter).collect();
        let returns = models.value_type(&function.returns, &[name.into(), "output".into()]);
        let mut names = Names::default();
        names.value("function");
        names.value("not_written");
        Self {
            name,
            what: What::Function { ident: names.value(name), function, parameters, returns },
            names,
        }
    }

    fn roots(&self) -> Vec<&Root> {
        match &self.what {
            What::Provider { config, meta, .. } => [config].into_iter().chain(meta).collect(),
            What::Type { model, identity, filter, .. } => {
                [model].into_iter().chain(identity).chain(filter).collect()
            }
            What::Function { .. } => Vec::new(),
        }
    }

    /// The types of its own fields and parameters.
    pub(super) fn types(&self) -> Vec<&RustType> {
        match &self.what {
            What::Function { parameters, returns, .. } => {
                parameters.iter().chain([returns]).collect()
            }
            _ => self
                .roots()
                .into_iter()
                .flat_map(|root| &root.members)
                .map(|member| &member.ty)
                .collect(),
        }
    }

    /// The name in Rust of the struct or function that stands for it.
    pub(super) fn ident(&self) -> &str {
        match &self.what {
            What::Provider { name, .. } => name,
            What::Type { model, .. } => &model.name,
            What::Function { ident, .. } => ident,
        }
    }

    /// The statements that add it to `server`. `module` is the path of its file.
    pub(super) fn registration(&self, module: &str) -> String {
        let (ident, methods) = match &self.what {
            What::Provider { meta: None, .. } => return String::new(),
            What::Provider { meta: Some(meta), .. } => (&*meta.name, vec!["provider_meta"]),
            What::Function { .. } => (self.ident(), vec!["function"]),
            What::Type { kind, identity, filter, .. } => {
                let more = [identity.as_ref().map(|_| "identity"), filter.as_ref().map(|_| "list")];
                (
                    self.ident(),
                    [Template::of(*kind).method]
                        .into_iter()
                        .chain(more.into_iter().flatten())
                        .collect(),
                )
            }
        };
        methods
            .iter()
            .map(|method| source::server_call(&format!("{method}::<{module}::{ident}>()")))
            .collect()
    }

    /// `provider` is the path of the provider's module, and `provider_type` its struct.
    pub(super) fn write(&self, out: &mut Source<'_>, provider: &str, provider_type: &str) {
        self.roots().into_iter().for_each(|root| out.model(&root.name, &root.docs, &root.members));
        if !matches!(self.what, What::Provider { .. }) {
            out.import(format!("{provider}::not_written"));
        }
        let name = self.name;
        match &self.what {
            What::Provider { name: ident, config, .. } => {
                let text = PROVIDER.replace("$Provider", ident).replace("$Config", &config.name);
                out.item(text.replace("$SOURCE", &format!("{name:?}")));
            }
            What::Type { kind, model, identity, filter } => {
                let version = match model.version {
                    version @ 1.. if *kind == Kind::DataSource => {
                        format!("    const VERSION: i64 = {version};\n")
                    }
                    _ => String::new(),
                };
                let header = format!(
                    "    const NAME: &str = {name:?};\n{version}    type Provider = {provider}::{provider_type};\n"
                );
                Template::of(*kind).write(out, model, &header, upgrades("upgrades", "Self", model));
                if let Some(identity) = identity {
                    let header = format!("    type Identity = {};\n", identity.name);
                    let upgrades = upgrades("identity_upgrades", "Self::Identity", identity);
                    Template::of(Kind::Identity).write(out, model, &header, upgrades);
                }
                if let Some(filter) = filter {
                    Template::of(Kind::List).write(
                        out,
                        model,
                        &format!("    type Filter = {};\n", filter.name),
                        None,
                    );
                }
            }
            What::Function { ident, function, parameters, returns } => {
                write_function(out, name, ident, function, parameters, returns);
            }
        }
    }
}

const PROVIDER: &str = r#"/// The provider, once configured. API clients belong here.
pub struct $Provider {
    pub config: $Config,
}

impl Provider for $Provider {
    const SOURCE: &str = $SOURCE;
    type Config = $Config;

    async fn configure(config: $Config, _call: &Call) -> Result<Self> {
        Ok(Self { config })
    }
}

/// What a handler returns until it is written.
pub fn not_written<T>(handler: &str) -> Result<T> {
    Err(Error::new(format_args!("its `{handler}` handler is not written yet")))
}
"#;

fn upgrades(method: &str, of: &str, Root { version, .. }: &Root) -> Option<String> {
    (*version > 0).then(|| {
        format!(
            "\n    fn {method}() -> Upgrades<{of}> {{\n        Upgrades::since({version})\n    }}\n"
        )
    })
}

/// How one kind of type is implemented.
struct Template {
    trait_name: &'static str,
    /// The method of `Server` that adds it.
    method: &'static str,
    /// What it needs from `tfserver` beyond the prelude.
    imports: &'static [&'static str],
    signatures: &'static [&'static str],
}

impl Template {
    fn of(kind: Kind) -> Self {
        let new = |trait_name, method, imports, signatures| Self {
            trait_name,
            method,
            imports,
            signatures,
        };
        match kind {
            Kind::Resource => new(
                "Resource",
                "resource",
                &[],
                &[
                    "async fn create(self, _cx: &Create<Self>) -> Result<Self>",
                    "async fn read(self, $cx) -> Result<Option<Self>>",
                    "async fn update(self, _prior: Self, _cx: &Update<Self>) -> Result<Self>",
                    "async fn delete(self, $cx) -> Result<()>",
                ],
            ),
            Kind::DataSource => {
                new("DataSource", "data_source", &[], &["async fn read(self, $cx) -> Result<Self>"])
            }
            Kind::Ephemeral => new(
                "Ephemeral",
                "ephemeral",
                &["Ephemeral"],
                &["async fn open(self, $cx) -> Result<Self>"],
            ),
            Kind::Action => new(
                "Action",
                "action",
                &["Action", "Progress"],
                &["async fn invoke(self, _progress: &Progress, $cx) -> Result<()>"],
            ),
            Kind::Identity => new(
                "Identified",
                "identity",
                &["Identified"],
                &[
                    "fn identity(&self, _provider: &Self::Provider) -> Result<Self::Identity>",
                    "async fn import_identity(_identity: Self::Identity, $cx) -> Result<Self>",
                ],
            ),
            Kind::List => new(
                "Listed",
                "list",
                &["Listed", "Listing"],
                &[
                    "async fn list(_filter: Self::Filter, _results: &Listing<'_, Self>, $cx) -> Result<()>",
                ],
            ),
            Kind::StateStore => new(
                "StateStore",
                "state_store",
                &["Bytes", "StateStore"],
                &[
                    "async fn list(&self, $cx) -> Result<Vec<String>>",
                    "async fn read(&self, _id: &str, $cx) -> Result<Option<Bytes>>",
                    "async fn write(&self, _id: &str, _state: Bytes, $cx) -> Result<()>",
                    "async fn delete(&self, _id: &str, $cx) -> Result<()>",
                    "async fn lock(&self, _id: &str, _operation: &str, $cx) -> Result<String>",
                    "async fn unlock(&self, _id: &str, _lock_id: &str, $cx) -> Result<()>",
                ],
            ),
        }
    }

    fn write(&self, out: &mut Source<'_>, model: &Root, header: &str, upgrades: Option<String>) {
        // Only stored things have versions that count.
        let upgrades = upgrades.filter(|_| matches!(self.method, "resource" | "identity"));
        let imports = self.imports.iter().copied().chain(upgrades.as_ref().map(|_| "Upgrades"));
        imports.for_each(|name| out.import(format!("tfserver::{name}")));
        let handler = |signature: &&str| {
            let name = signature
                .split('(')
                .next()
                .and_then(|start| start.rsplit(' ').next())
                .unwrap_or_default();
            let signature = signature.replace("$cx", "_cx: &Context<Self::Provider>");
            format!("\n    {signature} {{\n        not_written({name:?})\n    }}\n")
        };
        let handlers: String = self.signatures.iter().map(handler).chain(upgrades).collect();
        out.item(format!("impl {} for {} {{\n{header}{handlers}}}\n", self.trait_name, model.name));
    }
}

fn write_function(
    out: &mut Source<'_>,
    name: &str,
    ident: &str,
    function: &Function,
    types: &[RustType],
    returns: &RustType,
) {
    let (mut names, mut parameters) = (Names::default(), String::new());
    names.value("not_written");
    for (index, (parameter, ty)) in
        function.parameters.iter().chain(&function.variadic).zip(types).enumerate()
    {
        let mut ty = out.ty(ty);
        if index == function.parameters.len() {
            out.import("tfserver::Variadic");
            ty = format!("Variadic<{ty}>");
        }
        parameters += &format!(
            "{}    {}: {ty},\n",
            source::comment("    ", &parameter.docs),
            names.value(&parameter.name)
        );
    }
    let rename = (ident.trim_start_matches("r#") != name).then(|| format!("rename = {name:?}"));
    let summary = format!("summary = {:?}", function.summary);
    let options = rename.into_iter().chain([summary]).chain(source::deprecation(&function.docs));
    let (comment, options, returns) = (
        source::comment("", &function.docs),
        source::attribute("", "function", options),
        out.ty(returns),
    );
    out.item(format!(
        "{comment}{options}#[allow(unused_variables)]\n\
         pub fn {ident}(\n{parameters}) -> Result<{returns}> {{\n    not_written({name:?})\n}}\n"
    ));
}
