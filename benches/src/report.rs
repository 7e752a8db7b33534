//! Rows as tables and a chart, and against a baseline.

use crate::rows::{Row, Target, Unit};

/// The rows in the README and the chart, with their labels and the peer to show.
const HEADLINES: [(&str, &str, &str); 9] = [
    ("launch/time", "Launch to the first call answered", "Go"),
    ("launch/memory", "Memory after launch", "Go"),
    ("call/plan/item", "CPU to plan a small resource", "Go"),
    ("call/plan/wide", "CPU to plan 200 attributes", "Go"),
    ("call/plan/list", "CPU to plan a list of 1,000 blocks", "Go"),
    ("call/plan/set", "CPU to plan a set of 1,000 blocks", "Go"),
    ("aws/schema", "Launch to the AWS schema received", "real provider"),
    ("terraform/plan/1000-items", "terraform plan, 1,000 small resources", "Go"),
    ("terraform/plan/set-of-1000", "terraform plan, a set of 1,000 blocks", "Go"),
];

/// Single runs vary by about this much.
const NOISE: f64 = 1.3;

/// Three significant digits, or two below ten, with commas.
fn number(value: f64) -> String {
    if value < 9.95 {
        return format!("{value:.*}", if value < 2.0 { 2 } else { 1 });
    }
    let scale = 10f64.powf((value.log10().floor() - 2.0).max(0.0));
    let digits = ((value / scale).round() * scale).to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

fn figure(unit: Unit, value: f64) -> String {
    let (scaled, suffix) = match unit {
        Unit::Throughput => (1.0 / value, "/s"),
        Unit::Memory => (value / f64::from(1 << 20), " MiB"),
        Unit::Size => (value / 1e6, " MB"),
        Unit::Time if value < 1e-3 => (value * 1e6, " µs"),
        Unit::Time if value < 1.0 => (value * 1e3, " ms"),
        Unit::Time => (value, " s"),
    };
    number(scaled) + suffix
}

fn peer_cell(row: &Row, peer: &str) -> String {
    match row.peers.iter().find(|(name, _)| name == peer) {
        Some((_, Some(value))) => {
            format!("{} ({}×)", figure(row.unit, *value), number(value / row.ours))
        }
        Some((_, None)) => "not run".to_owned(),
        None => String::new(),
    }
}

fn verdicts(row: &Row) -> String {
    let verdict = |target| {
        let bound = match target {
            &Target::Below(limit) => format!("≤ {}", figure(row.unit, limit)),
            Target::Beats(peer, times) => format!("{peer} ≥ {times}×"),
            Target::Near(peer, times) => format!("≤ {times}× {peer}"),
            Target::Grows(_, times) => format!("≤ {times}×"),
        };
        let outcome =
            row.meets(target).map_or("not run", |is_met| if is_met { "met" } else { "**missed**" });
        format!("{bound}: {outcome}")
    };
    row.targets.iter().map(verdict).collect::<Vec<_>>().join("; ")
}

/// The row on one line, for a terminal.
pub fn line(row: &Row) -> String {
    let peers = row.peers.iter().map(|(peer, _)| format!(" | {peer} {}", peer_cell(row, peer)));
    format!(
        "{}: {}{} | {}",
        row.name,
        figure(row.unit, row.ours),
        peers.collect::<String>(),
        verdicts(row)
    )
}

fn markdown(heading: Vec<String>, body: impl Iterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let rule = format!("|{}\n", "---|".repeat(heading.len()));
    line(heading) + &rule + &body.map(line).collect::<String>()
}

/// The rows whose names start with `prefix`, with a column for each peer.
fn table(rows: &[Row], prefix: &str) -> String {
    let rows: Vec<_> = rows.iter().filter(|row| row.name.starts_with(prefix)).collect();
    if rows.is_empty() {
        return "Not run.\n".to_owned();
    }
    let mut peers = Vec::new();
    for (peer, _) in rows.iter().flat_map(|row| &row.peers) {
        if !peers.contains(peer) {
            peers.push(peer.clone());
        }
    }
    let has_targets = rows.iter().any(|row| !row.targets.is_empty());
    let cells = |row: &&Row| {
        let ours = [row.name[prefix.len()..].to_owned(), figure(row.unit, row.ours)].into_iter();
        ours.chain(peers.iter().map(|peer| peer_cell(row, peer)))
            .chain(has_targets.then(|| verdicts(row)))
            .collect()
    };
    let heading = [format!("`{prefix}`"), "tfsmith".into()].into_iter().chain(peers.clone());
    markdown(heading.chain(has_targets.then(|| "Target".into())).collect(), rows.iter().map(cells))
}

fn headlines(rows: &[Row]) -> impl Iterator<Item = (&Row, &str, &str)> {
    let find = |(name, label, peer)| Some((rows.iter().find(|row| row.name == name)?, label, peer));
    HEADLINES.into_iter().filter_map(find)
}

/// `page` with fresh text between each `<!-- NAME -->` and `<!-- end -->`. The name is `machine`,
/// `headlines`, or the start of the names of some rows.
pub fn fill(page: &str, rows: &[Row], machine: &str) -> String {
    let section = |section: &str| {
        let Some((before, marked)) = section.split_once("<!-- ") else { return section.to_owned() };
        let name = marked.split(" -->").next().unwrap_or_default();
        let text = match name {
            "machine" => format!("{machine}\n"),
            "headlines" => {
                let cells = |(row, label, peer): (&Row, &str, _)| {
                    vec![label.into(), figure(row.unit, row.ours), peer_cell(row, peer)]
                };
                markdown(
                    ["Work", "tfsmith", "Go"].map(String::from).into(),
                    headlines(rows).map(cells),
                )
            }
            prefix => table(rows, prefix),
        };
        format!("{before}<!-- {name} -->\n\n{text}\n")
    };
    page.split("<!-- end -->").map(section).collect::<Vec<_>>().join("<!-- end -->")
}

/// The headline ratios as bars on a logarithmic scale, in SVG.
pub fn chart(rows: &[Row]) -> String {
    let bars: Vec<_> =
        headlines(rows).filter_map(|(row, label, peer)| Some((label, row.ratio(peer)?))).collect();
    let (x_of, bottom) = (|ratio: f64| 270.0 + 85.0 * ratio.max(1.0).log10(), 40 + 26 * bars.len());
    let tick = |power| {
        let (ratio, label_y) = (10u32.pow(power), bottom + 16);
        let (x, label) =
            (x_of(ratio.into()), if power == 0 { "1".into() } else { number(ratio.into()) });
        format!(
            "<path d='M{x} 36V{bottom}' stroke='#ddd'/><text x='{x}' y='{label_y}' text-anchor='middle'>{label}×</text>\n"
        )
    };
    let bar = |(index, &(label, ratio)): (usize, &(&str, f64))| {
        let (top, end) = (42 + 26 * index, x_of(ratio).round());
        let (y, after, ratio) = (top + 14, end + 6.0, number(ratio));
        format!(
            "<text x='260' y='{y}' text-anchor='end'>{label}</text><path d='M270 {top}H{end}v18H270z' fill='#b7410e'/>\
             <text x='{after}' y='{y}'>{ratio}×</text>\n"
        )
    };
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 760 {}' font-family='sans-serif' font-size='13'>\n\
         <rect width='100%' height='100%' fill='#fff'/>\n\
         <text x='270' y='22' font-weight='bold'>How many times as much the Go provider takes</text>\n{}{}</svg>\n",
        bottom + 26,
        (0..6).map(tick).collect::<String>(),
        bars.iter().enumerate().map(bar).collect::<String>(),
    )
}

/// A line for each row that is worse than in `baseline` by more than noise.
pub fn regressions(rows: &[Row], baseline: &[Row]) -> Vec<String> {
    let compare = |row: &Row| {
        let before = baseline.iter().find(|before| before.name == row.name)?.ours;
        let (then, now) = (figure(row.unit, before), figure(row.unit, row.ours));
        (row.ours > before * NOISE).then(|| format!("{}: {then} before, and {now} now", row.name))
    };
    rows.iter().filter_map(compare).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(name: &str, ours: f64) -> Row {
        let peers = vec![("Go".into(), Some(1.2345)), ("echo".into(), None)];
        let targets = vec![Target::Beats("Go".into(), 2000.0), Target::Near("echo".into(), 1.15)];
        Row { name: name.into(), unit: Unit::Time, ours, peers, targets }
    }

    #[test]
    fn a_page_gets_fresh_tables_and_keeps_its_text() {
        let (page, rows) = (
            "a\n<!-- call/ -->\nstale\n<!-- end -->\nb\n",
            [row("call/plan", 1e-3), row("other", 1.0)],
        );
        let table = "| `call/` | tfsmith | Go | echo | Target |\n|---|---|---|---|---|\n\
            | plan | 1.00 ms | 1.23 s (1,230×) | not run | Go ≥ 2000×: **missed**; ≤ 1.15× echo: not run |\n";
        let filled = fill(page, &rows, "");
        assert_eq!(filled, page.replace("stale", &format!("\n{table}")));
        assert_eq!(fill(&filled, &rows, ""), filled);
    }

    #[test]
    fn only_a_row_that_is_worse_by_more_than_noise_is_flagged() {
        let baseline = [row("slower", 2.0), row("noisy", 2.0), row("faster", 2.0)];
        let rows = [row("slower", 3.0), row("noisy", 2.4), row("faster", 1.0), row("new", 9.0)];
        assert_eq!(regressions(&rows, &baseline), ["slower: 2.0 s before, and 3.0 s now"]);
    }
}
