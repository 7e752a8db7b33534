//! Which crate and file each thing goes in.
//!
//! A small provider is one crate. In a large one, the provider itself and the models that several
//! crates share are in `common`, and the types are split by service, which is the first word of their
//! names. Small services share a crate by initial, so that new types seldom move old ones.

use std::collections::{BTreeMap, HashMap};

use tfschema::{Docs, Kind, ProviderSchema};

use super::handlers::Item;
use super::models::{Id, Models};
use super::names::{Names, plain};
use super::source::{Source, WIDTH};

/// A provider with more fields than this is split, to keep each rebuild to a few seconds.
const ONE_CRATE: usize = 3000;
/// A service with more fields than this has a crate to itself.
const OWN_CRATE: usize = 500;
/// The crate that holds the provider, and everything if it is small.
const COMMON: &str = "common";

const FOLDERS: [(Kind, &str); 5] = [
    (Kind::Resource, "resources"),
    (Kind::DataSource, "data_sources"),
    (Kind::Ephemeral, "ephemerals"),
    (Kind::Action, "actions"),
    (Kind::StateStore, "state_stores"),
];

pub(super) struct Project {
    /// By path, with `/` between its parts.
    pub(super) files: BTreeMap<String, String>,
    pub(super) approximations: Vec<String>,
}

struct File<'a> {
    item: Item<'a>,
    /// Empty for the provider's own.
    folder: &'static str,
    module: String,
    crate_name: String,
    /// The nested models that it needs.
    needs: Vec<Id>,
}

/// Where a nested model is declared: as near as can be to all that use it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Home<'a> {
    File(usize),
    Crate(&'a str),
}

/// `tfserver` is the dependency on that crate, as TOML.
pub(super) fn project(
    source: &str,
    schema: &ProviderSchema,
    tfserver: String,
) -> Result<Project, String> {
    let provider = plain(source.rsplit('/').next().unwrap_or_default());
    let mut models = Models::default();
    let mut files = files(&mut models, source, &provider, schema)?;
    let is_split = split(&mut files, &models);
    let mut layout = Layout { provider, tfserver, is_split, out: BTreeMap::new() };
    layout.sources(&mut files, &models);
    layout.crates(&files);
    Ok(Project { files: layout.out, approximations: models.approximations })
}

fn files<'a>(
    models: &mut Models,
    source: &'a str,
    provider: &str,
    schema: &'a ProviderSchema,
) -> Result<Vec<File<'a>>, String> {
    let mut items =
        vec![("", "provider".to_owned(), Item::provider(models, source, provider, schema)?)];
    for (kind, folder) in FOLDERS {
        let mut modules = Names::default();
        for name in schema.section(kind).keys() {
            let short = name.split_once('_').map_or(&**name, |(_, short)| short);
            items.push((
                folder,
                modules.module(short),
                Item::of_kind(models, kind, name, short, schema)?,
            ));
        }
    }
    let mut modules = Names::default();
    for (name, function) in &schema.functions {
        items.push(("functions", modules.module(name), Item::function(models, name, function)));
    }
    let file = |(folder, module, item): (_, _, Item<'a>)| {
        let needs = models.reachable(item.types().into_iter());
        File { item, folder, module, crate_name: COMMON.to_owned(), needs }
    };
    Ok(items.into_iter().map(file).collect())
}

/// Moves the types out of the common crate, if there are enough of them.
fn split(files: &mut [File<'_>], models: &Models) -> bool {
    let service = |file: &File<'_>| match file.folder {
        "functions" => "f".to_owned(),
        _ => file.module.split('_').next().unwrap_or_default().to_owned(),
    };
    let mut services: HashMap<String, (usize, Vec<Id>)> = HashMap::new();
    for file in &*files {
        let (own, needs) = services.entry(service(file)).or_default();
        *own += file.item.types().len();
        needs.extend(&file.needs);
    }
    let size = |(name, (own, mut needs)): (String, (usize, Vec<Id>))| {
        needs.sort_unstable();
        needs.dedup();
        (name, own + needs.iter().map(|&id| models.nested[id].members.len()).sum::<usize>())
    };
    let sizes: HashMap<String, usize> = services.into_iter().map(size).collect();
    let is_large = sizes.values().sum::<usize>() > ONE_CRATE;
    for file in files.iter_mut().skip(1).filter(|_| is_large) {
        let service = service(file);
        let is_alone = sizes[&service] > OWN_CRATE && service != COMMON;
        file.crate_name = if is_alone { service } else { service[..1].to_owned() };
    }
    is_large
}

struct Layout {
    provider: String,
    tfserver: String,
    is_split: bool,
    out: BTreeMap<String, String>,
}

impl Layout {
    fn source_folder(&self, crate_name: &str) -> String {
        if self.is_split { format!("crates/{crate_name}/src") } else { "src".to_owned() }
    }

    fn provider_module(crate_name: &str) -> &'static str {
        if crate_name == COMMON { "crate::provider" } else { "common::provider" }
    }

    /// The files that hold models.
    fn sources(&mut self, files: &mut [File<'_>], models: &Models) {
        let mut names: Vec<Names> =
            files.iter_mut().map(|file| std::mem::take(&mut file.item.names)).collect();
        let crate_of = |home| match home {
            Home::File(index) => &*files[index].crate_name,
            Home::Crate(name) => name,
        };
        let (mut homes, mut order) = (HashMap::new(), Vec::new());
        for (index, file) in files.iter().enumerate() {
            for &id in &file.needs {
                let home = match homes.get(&id).map(|home| crate_of(*home)) {
                    None => Home::File(index),
                    Some(other) => {
                        Home::Crate(if other == file.crate_name { other } else { COMMON })
                    }
                };
                order.extend(homes.insert(id, home).is_none().then_some(id));
            }
        }
        let (mut shared_names, mut idents) = (HashMap::<&str, Names>::new(), HashMap::new());
        let mut residents: HashMap<Home<'_>, Vec<Id>> =
            (0..files.len()).map(|index| (Home::File(index), Vec::new())).collect();
        for id in order {
            let scope = match homes[&id] {
                Home::File(index) => &mut names[index],
                Home::Crate(name) => shared_names.entry(name).or_default(),
            };
            idents.insert(
                id,
                scope.model(models.nested[id].commonest_name(), &models.nested[id].parent),
            );
            residents.entry(homes[&id]).or_default().push(id);
        }

        for (&here, residents) in &residents {
            let path_of = |id: Id| match homes[&id] {
                home if home == here => idents[&id].clone(),
                home if crate_of(home) == crate_of(here) => format!("shared::{}", idents[&id]),
                _ => format!("common::shared::{}", idents[&id]),
            };
            let (mut source, mut name) = (Source::new(&path_of), "shared".to_owned());
            if let Home::File(index) = here {
                let File { item, folder, module, crate_name, .. } = &files[index];
                item.write(&mut source, Self::provider_module(crate_name), files[0].item.ident());
                name = format!("{folder}/{module}").trim_start_matches('/').to_owned();
            }
            for id in residents {
                source.model(&idents[id], &Docs::default(), &models.nested[*id].members);
            }
            self.out.insert(
                format!("{}/{name}.rs", self.source_folder(crate_of(here))),
                source.finish(),
            );
        }
    }

    /// The files that tie the others together.
    fn crates(&mut self, files: &[File<'_>]) {
        let mut crates: BTreeMap<&str, Vec<&File<'_>>> = BTreeMap::new();
        files.iter().for_each(|file| crates.entry(&file.crate_name).or_default().push(file));
        let (name, provider_type) = (self.provider.clone(), files[0].item.ident());
        let [mut dependencies, mut additions, mut profiles] = [const { String::new() }; 3];
        for (&crate_name, files) in &crates {
            let library = self.library(crate_name, files, provider_type);
            self.out.insert(format!("{}/lib.rs", self.source_folder(crate_name)), library);
            if self.is_split {
                let common =
                    format!("common = {{ package = \"{name}-common\", path = \"../common\" }}\n");
                let package = package(
                    &format!("{name}-{crate_name}"),
                    if crate_name == COMMON { "" } else { &common },
                );
                self.out.insert(format!("crates/{crate_name}/Cargo.toml"), package);
                dependencies += &format!("{name}-{crate_name}.path = \"crates/{crate_name}\"\n");
                profiles += &format!("{name}-{crate_name}.opt-level = \"z\"\n");
                additions += &format!("    server = {name}_{crate_name}::add(server);\n");
            }
        }
        if self.is_split {
            let server = format!("Server<{name}_common::provider::{provider_type}>");
            let library = format!("use tfserver::Server;\n\n{}", adder(&server, &additions));
            self.out.insert("src/lib.rs".into(), library);
            self.out.insert("build.rs".into(), BUILD_SCRIPT.into());
            profiles.insert_str(0, MODEL_PROFILES);
        }
        let package = package(
            &format!("terraform-provider-{}", name.replace('_', "-")),
            &(dependencies + MIMALLOC),
        );
        self.out.insert(
            "Cargo.toml".into(),
            format!("{package}\n{}{profiles}", WORKSPACE.replace("$tfserver", &self.tfserver)),
        );
        self.out.insert("src/main.rs".into(), MAIN.replace("$name", &name));
        self.out.insert("rustfmt.toml".into(), format!("max_width = {WIDTH}\n"));
        self.out.insert(".gitignore".into(), "/target\n".into());
    }

    fn library(&mut self, crate_name: &str, files: &[&File<'_>], provider_type: &str) -> String {
        let root = self.source_folder(crate_name);
        let mut modules: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        let mut additions = String::new();
        for File { item, folder, module, .. } in files {
            modules.entry(folder).or_default().push(module);
            additions += &item.registration(format!("{folder}::{module}").trim_start_matches(':'));
        }
        let mut top = modules.remove("").unwrap_or_default();
        top.extend(modules.keys());
        top.extend(self.out.contains_key(&format!("{root}/shared.rs")).then_some("shared"));
        let declare = |mut modules: Vec<&str>| {
            modules.sort_unstable();
            modules.iter().map(|module| format!("pub mod {module};\n")).collect::<String>()
        };
        self.out.extend(
            modules
                .into_iter()
                .map(|(folder, inner)| (format!("{root}/{folder}.rs"), declare(inner))),
        );
        let server = format!("Server<{}::{provider_type}>", Self::provider_module(crate_name));
        format!("{}\nuse tfserver::Server;\n\n{}", declare(top), adder(&server, &additions))
    }
}

fn adder(server: &str, additions: &str) -> String {
    let mutable = if additions.is_empty() { "" } else { "mut " };
    format!(
        "/// Adds this crate's types.\npub fn add({mutable}server: {server}) -> {server} {{\n{additions}    server\n}}\n"
    )
}

/// Descriptions become doc comments, whose code blocks are not Rust, so there are no doctests.
fn package(name: &str, dependencies: &str) -> String {
    format!(
        "[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\npublish = false\n\n\
         [lib]\ndoctest = false\n\n[dependencies]\n{dependencies}tfserver.workspace = true\n"
    )
}

const MIMALLOC: &str = "mimalloc = { version = \"3.7\", features = [\"no_thp\"] }\n";

const WORKSPACE: &str = r#"[workspace]

[workspace.dependencies]
tfserver = $tfserver

[profile.dev]
debug = "line-tables-only"

[profile.release]
codegen-units = 1
strip = true
"#;

const MODEL_PROFILES: &str = r#"
# The time goes into the libraries. Models gain little from more optimisation, which takes minutes.
[profile.release.package]
"#;

const BUILD_SCRIPT: &str = r#"fn main() {
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        // Otherwise every launch spends milliseconds on relocating the models' tables.
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
"#;

const MAIN: &str = r#"#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    terraform_provider_$name::add(tfserver::Server::new()).serve()
}
"#;
