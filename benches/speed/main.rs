//! Prints the tables of `docs/performance.md`. It needs `xmllint` and GNU `time`.
//!
//! Real definitions come from the folder `dpe/` of `DPE_BDT_CORPUS`, or else from `examples/`.

mod shapes;

use dpe_bdt::{Input, Options, Target};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

const BINARY: &str = env!("CARGO_BIN_EXE_dpe-bdt");

/// The median in milliseconds of each job. They take turns, so that all see the same machine.
fn race<const N: usize>(rounds: usize, mut jobs: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..rounds {
        for (job, times) in jobs.iter_mut().zip(&mut times) {
            let start = Instant::now();
            job();
            times.push(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    times.map(|mut times| *times.select_nth_unstable_by(rounds / 2, f64::total_cmp).1)
}

fn quietly(command: &mut Command) {
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status().expect("the program is installed");
    assert!(matches!(status.code(), Some(0 | 1)), "{command:?}: {status}");
}

fn cli(line: &str) {
    quietly(Command::new(BINARY).args(line.split(' ')));
}

/// The time and the peak memory of a command line, as a cell of a table.
fn cost(line: &str) -> String {
    quietly(Command::new("time").args(["-q", "-f", "%M", "-o", "peak", BINARY]).args(line.split(' ')));
    let kibibytes: f64 = fs::read_to_string("peak").unwrap().trim().parse().unwrap();
    format!("{:.0} ms, {:.0} MB", race(3, [&mut || cli(line)])[0], kibibytes / 1024.0)
}

fn convert(text: &str, target: Option<Target>) -> String {
    dpe_bdt::convert(Input::new("input", text.as_bytes()), target, &Options::default()).value.remove(0).text
}

/// Smallest first.
fn real_definitions() -> Vec<String> {
    let corpus = std::env::var_os("DPE_BDT_CORPUS").map(|corpus| PathBuf::from(corpus).join("dpe"));
    let files = walkdir::WalkDir::new(corpus.unwrap_or(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples")))
        .into_iter()
        .flatten();
    let files = files.filter(|file| file.path().to_string_lossy().ends_with(Target::Dpe.suffix()));
    let mut texts: Vec<_> = files.map(|file| fs::read_to_string(file.path()).unwrap()).collect();
    texts.sort_by_key(String::len);
    texts
}

fn fill(folder: &str, texts: &[String], count: usize) -> Vec<String> {
    fs::create_dir_all(folder).unwrap();
    let paths = (0..count).map(|index| format!("{folder}/Definition_{index}{}", Target::Dpe.suffix()));
    paths.zip(texts.iter().cycle()).map(|(path, text)| fs::write(&path, text).map(|()| path).unwrap()).collect()
}

fn against_xmllint(texts: &[String]) {
    println!("| Job | dpe-bdt | `xmllint --noout` | Ratio |\n|---|---|---|---|");
    let row =
        |job: &str, [own, parser]: [f64; 2]| println!("| {job} | {own:.1} ms | {parser:.1} ms | {:.2} |", own / parser);
    let lint = |paths: &[String]| quietly(Command::new("xmllint").arg("--noout").args(paths));
    let (paths, mut round) = (fill("many", texts, 1000), 0);
    let megabytes = texts.iter().cycle().take(1000).map(String::len).sum::<usize>() / 1_000_000;
    let mut afresh = || {
        round += 1;
        cli(&format!("convert many -o out{round}"));
    };
    row(&format!("1,000 DPEs ({megabytes} MB) to a new folder"), race(11, [&mut afresh, &mut || lint(&paths)]));
    row(
        "The same, over results that are current",
        race(11, [&mut || cli("convert many -o out1"), &mut || lint(&paths)]),
    );
    let mut targets = ["bdt-api", "bdt"].iter().cycle();
    let mut replace = || cli(&format!("convert many -o out2 --to {}", targets.next().unwrap()));
    row("The same, over results that all change", race(11, [&mut replace, &mut || lint(&paths)]));
    let mut back = || {
        round += 1;
        cli(&format!("convert out1 -o back{round}"));
    };
    row("Back to DPEs, in a new folder", race(11, [&mut back, &mut || lint(&paths)]));
    row("`check` of the 1,000 DPEs", race(11, [&mut || cli("check many"), &mut || lint(&paths)]));
    for index in [0, texts.len() / 2, texts.len() - 1] {
        let job = format!("One DPE of {} kB, whole process", texts[index].len() / 1000);
        row(&job, race(201, [&mut || cli(&format!("convert {}", paths[index])), &mut || lint(&paths[index..=index])]));
    }
    fill("more", texts, 10_000);
    println!(
        "\n`convert` of 1,000 files: {}. Of 10,000: {}.",
        cost("convert many -o out1"),
        cost("convert more -o most")
    );
    fill("project", texts, 200);
    println!("`migrate` of 200 files: {}.", cost("migrate project -o bundle"));
    println!("`verify` of the largest file: {}.", cost(&format!("verify {}", paths[texts.len() - 1])));
}

fn library(texts: &[String]) {
    println!(
        "\n| Library call on | `convert` | back | `check` | `diff` | `rebase` | `verify` |\n|---|---|---|---|---|---|---|"
    );
    for dpe in [0, texts.len() / 2, texts.len() - 1].map(|index| &texts[index]) {
        let (bdt, options) = (convert(dpe, None), &Options::default());
        let [a, b] = [dpe, &bdt].map(|text| Input::new("input", text.as_bytes()));
        let times = race(
            11,
            [
                &mut || drop(dpe_bdt::convert(a, None, options)),
                &mut || drop(dpe_bdt::convert(b, None, options)),
                &mut || drop(dpe_bdt::check(a, options)),
                &mut || drop(dpe_bdt::diff(a, b, options)),
                &mut || drop(dpe_bdt::rebase(b, a, None, options)),
                &mut || drop(dpe_bdt::verify(a, None, None, options)),
            ],
        );
        println!("| {} kB | {} |", dpe.len() / 1000, times.map(|time| format!("{time:.2} ms")).join(" | "));
    }
}

fn growth() {
    println!(
        "\n| Shape | `convert` | back | `diff` with an edit | `--base` | `verify` | `verify` of the BDT |\n|---|---|---|---|---|---|---|"
    );
    let shapes = [
        ("nodes in a chain", shapes::chain as fn(usize) -> String, 500),
        ("fields", shapes::wide, 500),
        ("stacked diamonds", shapes::diamonds, 40),
    ];
    for (shape, make, size) in
        shapes.into_iter().flat_map(|(shape, make, size)| [(shape, make, size), (shape, make, size * 10)])
    {
        let dpe = convert(&make(size), Some(Target::Dpe));
        fs::write("input.json", convert(&dpe, None)).unwrap();
        fs::write("edited.xml", dpe.replacen(" + 1", " + 2", 1).replacen(" * 2", " * 3", 1)).unwrap();
        fs::write("input.xml", dpe).unwrap();
        let lines = [
            "convert input.xml",
            "convert input.json",
            "diff input.xml edited.xml",
            "convert input.json --base input.xml",
            "verify input.xml",
            "verify input.json",
        ];
        println!("| {size} {shape} | {} |", lines.map(cost).join(" | "));
    }
    fs::write("rollup.json", shapes::rollup()).unwrap();
    fs::create_dir_all("rows").unwrap();
    for rows in [100_000, 1_000_000] {
        let table = |header: &str, count: usize| {
            (0..count)
                .fold(format!("{header}\n"), |text, row| text + &format!("A{},{}.25\n", row % (rows / 10), row % 997))
        };
        fs::write("rows/Order.csv", table("Id,Amount", rows)).unwrap();
        fs::write("rows/Account.csv", table("Id,Rate", rows / 10)).unwrap();
        println!(
            "\n`run` of a join and a rollup over {rows} rows: {}.",
            cost("run rollup.json --data rows -o results")
        );
    }
}

fn main() {
    let (texts, folder) = (real_definitions(), tempfile::tempdir().unwrap());
    std::env::set_current_dir(folder.path()).unwrap();
    let wants = |part: &str| std::env::args().skip(1).all(|word| word == part || word.starts_with('-'));
    wants("xmllint").then(|| against_xmllint(&texts));
    wants("library").then(|| library(&texts));
    wants("growth").then(growth);
}
