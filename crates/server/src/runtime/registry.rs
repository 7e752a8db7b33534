use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use tfschema::{Diagnostic, Function, Kind, Schema, did_you_mean};

use super::*;
use crate::Engine;

/// A provider's handlers by name. Adding one builds no schema, so start-up stays quick.
pub struct Registry {
    pub(crate) provider: Arc<Entry<dyn ProviderHandler>>,
    pub(crate) provider_meta: Option<Arc<Entry<dyn Handler>>>,
    pub(crate) resources: Section<dyn ResourceHandler>,
    pub(crate) identities: Section<dyn IdentityHandler>,
    pub(crate) data_sources: Section<dyn DataSourceHandler>,
    pub(crate) ephemerals: Section<dyn EphemeralHandler>,
    pub(crate) lists: Section<dyn ListHandler>,
    pub(crate) actions: Section<dyn ActionHandler>,
    pub(crate) state_stores: Section<dyn StateStoreHandler>,
    pub(crate) functions: Section<dyn FunctionHandler, Function>,
}

type Name = Cow<'static, str>;

/// A handler, with the schema or signature that it gives on first use.
pub(crate) struct Entry<H: ?Sized, S = Schema> {
    pub(crate) name: Name,
    /// `None` for the provider, its metadata and functions.
    pub(crate) kind: Option<Kind>,
    /// Stands in for the handler's own `schema`.
    declared: Option<&'static Declared>,
    schema: OnceLock<Box<Result<S, Diagnostic>>>,
    /// For each [`Hook`], whether it has turned out to be the default, which is not worth a thread.
    lacks_hook: [AtomicBool; 2],
    pub(crate) handler: Box<H>,
}

fn entry<H: ?Sized, S>(
    kind: Option<Kind>,
    name: impl Into<Name>,
    handler: Box<H>,
    declared: Option<&'static Declared>,
) -> Arc<Entry<H, S>> {
    Arc::new(Entry {
        name: name.into(),
        kind,
        declared,
        schema: OnceLock::new(),
        lacks_hook: Default::default(),
        handler,
    })
}

impl<H: ?Sized, S> Entry<H, S> {
    fn built(&self, build: impl FnOnce() -> Result<S, tftypes::Error>) -> Result<&S, Diagnostic> {
        let mistaken = |error| {
            Diagnostic::error(
                format_args!("Invalid schema for {}", self.name),
                format_args!("{error}. This is a bug in the provider."),
            )
        };
        (**self.schema.get_or_init(|| Box::new(build().map_err(mistaken))))
            .as_ref()
            .map_err(Clone::clone)
    }
}

impl<H: Handler + ?Sized> Entry<H> {
    pub(crate) fn may_have(&self, hook: Hook) -> bool {
        !self.lacks_hook[hook as usize].load(Ordering::Relaxed)
    }

    /// Learns from a call to `hook` whether that is this handler's default.
    pub(crate) fn note_hook(&self, hook: Hook, call: &Call) {
        let is_default = call.outcome().default_hook == Some((hook, H::type_id(&self.handler)));
        self.lacks_hook[hook as usize].store(is_default, Ordering::Relaxed);
    }

    pub(crate) fn schema(&self) -> Result<&Schema, Diagnostic> {
        self.built(|| {
            let schema = self.declared.map_or_else(|| self.handler.schema(), Declared::schema);
            schema.check(self.kind).map(|()| schema)
        })
    }
}

impl Entry<dyn FunctionHandler, Function> {
    pub(crate) fn signature(&self) -> Result<&Function, Diagnostic> {
        self.built(|| {
            let signature = self.handler.signature();
            let mut names = foldhash::HashSet::<&str>::default();
            match signature
                .parameters
                .iter()
                .chain(&signature.variadic)
                .find(|parameter| !names.insert(&parameter.name))
            {
                Some(twice) => Err(tftypes::Error::new(format_args!(
                    "two parameters are called {:?}",
                    twice.name
                ))),
                None => Ok(signature.clone()),
            }
        })
    }
}

pub(crate) struct Section<H: ?Sized, S = Schema> {
    kind: Option<Kind>,
    entries: HashMap<Name, Arc<Entry<H, S>>>,
    /// A name that was empty or given twice.
    bad_name: Option<Name>,
}

impl<H: ?Sized, S> Section<H, S> {
    fn new(kind: Option<Kind>) -> Self {
        Self { kind, entries: HashMap::default(), bad_name: None }
    }

    fn add(&mut self, name: Name, handler: Box<H>, declared: Option<&'static Declared>) {
        let entry = entry(self.kind, name.clone(), handler, declared);
        if self.entries.insert(name.clone(), entry).is_some() || name.is_empty() {
            self.bad_name = Some(name);
        }
    }

    fn noun(&self) -> String {
        self.kind.map_or("function".to_owned(), |kind| kind.to_string())
    }

    pub(crate) fn find(&self, name: &str) -> Option<&Arc<Entry<H, S>>> {
        self.entries.get(name)
    }

    pub(crate) fn get(&self, name: &str) -> Result<&Arc<Entry<H, S>>, Diagnostic> {
        self.find(name).ok_or_else(|| {
            let noun = self.noun();
            let detail = match (name, self.kind) {
                ("", Some(_)) => {
                    "The request's type_name field is empty. Some gRPC libraries spell it typeName."
                        .to_owned()
                }
                _ => format!(
                    "This provider has no {noun} {name:?}.{}",
                    did_you_mean(name, self.entries.keys().map(|name| &**name))
                ),
            };
            Diagnostic::error(format_args!("Unknown {noun}"), detail)
        })
    }

    /// In the order of their names, or the mistake in those names.
    pub(crate) fn sorted(&self) -> Result<Vec<&Arc<Entry<H, S>>>, Diagnostic> {
        if let Some(name) = &self.bad_name {
            let detail = format_args!(
                "The {} name {name:?} is empty or registered twice. This is a bug in the provider.",
                self.noun()
            );
            return Err(Diagnostic::error("Invalid provider", detail));
        }
        let mut entries: Vec<_> = self.entries.values().collect();
        entries.sort_unstable_by_key(|entry| &entry.name);
        Ok(entries)
    }
}

/// No code is made for each type, since start-up would page it in from all over a large binary.
macro_rules! adders {
    ($($(#[$doc:meta])* $method:ident, $add:ident: $handler:ident in $section:ident;)+) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $method(&mut self, name: impl Into<Cow<'static, str>>, handler: impl $handler) -> &mut Self {
            self.$add(name.into(), Box::new(handler), None);
            self
        }

        #[inline(never)]
        pub(crate) fn $add(&mut self, name: Name, handler: Box<dyn $handler>, declared: Option<&'static Declared>) {
            self.$section.add(name, handler, declared);
        }
    )+};
}

impl Registry {
    /// A provider with no types yet.
    pub fn new(provider: impl ProviderHandler) -> Self {
        Self {
            provider: entry(None, "the provider", Box::new(provider), None),
            provider_meta: None,
            resources: Section::new(Some(Kind::Resource)),
            identities: Section::new(Some(Kind::Identity)),
            data_sources: Section::new(Some(Kind::DataSource)),
            ephemerals: Section::new(Some(Kind::Ephemeral)),
            lists: Section::new(Some(Kind::List)),
            actions: Section::new(Some(Kind::Action)),
            state_stores: Section::new(Some(Kind::StateStore)),
            functions: Section::new(None),
        }
    }

    /// Lets modules have a `provider_meta` block with the handler's schema.
    pub fn provider_meta(&mut self, handler: impl Handler) -> &mut Self {
        // No name is reserved in that block, just as none is in an action's.
        self.provider_meta =
            Some(entry(Some(Kind::Action), "provider_meta", Box::new(handler), None));
        self
    }

    adders! {
        /// Adds a managed resource.
        resource, add_resource: ResourceHandler in resources;
        /// Gives the managed resource `name` an identity.
        identity, add_identity: IdentityHandler in identities;
        /// Adds a data source.
        data_source, add_data_source: DataSourceHandler in data_sources;
        /// Adds an ephemeral resource.
        ephemeral, add_ephemeral: EphemeralHandler in ephemerals;
        /// Lets the managed resource `name` be listed.
        list, add_list: ListHandler in lists;
        /// Adds an action.
        action, add_action: ActionHandler in actions;
        /// Adds a state store.
        state_store, add_state_store: StateStoreHandler in state_stores;
        /// Adds a function.
        function, add_function: FunctionHandler in functions;
    }

    /// The provider as a [`tfproto::Service`], to call in process.
    pub fn into_engine(self) -> Engine {
        Engine::new(self)
    }

    /// Runs the provider as this process. `source` is its address in `required_providers`.
    pub fn serve(self, source: &str) -> std::process::ExitCode {
        crate::serve::main(source, self.into_engine())
    }
}
