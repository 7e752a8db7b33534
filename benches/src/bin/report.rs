//! Publishes the latest run of the benchmarks, saves it as a baseline, or compares it with one.

use std::fs;
use std::process::{Command, ExitCode};

use tfsmith_benches::{programs, report, rows};

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let latest = rows::load(&rows::folder(None))?;
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["publish"] => {
            let (root, machine) = (programs::workspace(), machine()?);
            for page in ["README.md", "docs/performance.md"].map(|page| root.join(page)) {
                fs::write(&page, report::fill(&fs::read_to_string(&page)?, &latest, &machine))?;
            }
            fs::write(root.join("docs/performance.svg"), report::chart(&latest))?;
        }
        ["save", name] => latest.iter().try_for_each(|row| row.save(&rows::folder(Some(name))))?,
        ["compare", name] => {
            let worse = report::regressions(&latest, &rows::load(&rows::folder(Some(name)))?);
            worse.iter().for_each(|line| println!("{line}"));
            println!("{} of {} rows have regressed.", worse.len(), latest.len());
            return Ok(u8::from(!worse.is_empty()).into());
        }
        _ => Err("usage: report publish | report save NAME | report compare NAME")?,
    }
    Ok(ExitCode::SUCCESS)
}

fn machine() -> std::io::Result<String> {
    let processors = fs::read_to_string("/proc/cpuinfo")?;
    let model =
        processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let version = |program: std::path::PathBuf, argument, words| {
        let printed = Command::new(program)
            .arg(argument)
            .env("CHECKPOINT_DISABLE", "1")
            .output()
            .ok()?
            .stdout;
        Some(
            String::from_utf8_lossy(&printed)
                .split_whitespace()
                .take(words)
                .collect::<Vec<_>>()
                .join(" "),
        )
    };
    let versions = [
        version("rustc".into(), "--version", 2),
        version(programs::go(), "version", 3),
        programs::find("terraform/bin/terraform")
            .and_then(|program| version(program, "version", 2)),
    ];
    Ok(format!(
        "Measured on {} cores of {} ({} {}), with {}.",
        std::thread::available_parallelism()?,
        model.map_or("an unnamed processor", |(_, name)| name),
        std::env::consts::ARCH,
        std::env::consts::OS,
        versions.into_iter().flatten().collect::<Vec<_>>().join(", "),
    ))
}
