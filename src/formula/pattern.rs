//! SQL's patterns that other functions can say exactly: `LIKE`, and `date_format` with numeric parts of the date.

use super::expand;
use crate::ir::{Expr, Function};

/// `subject like pattern` without `LIKE`, where the pattern is anchored at both ends or is one floating word.
pub fn like(subject: &Expr, pattern: &str) -> Option<Expr> {
    let segments = segments(pattern);
    let word = |segment: &[Option<char>]| segment.iter().copied().collect::<Option<String>>().map(Expr::text);
    let test = |function, segment: &[Option<char>]| Some(Expr::call(function, [subject.clone(), word(segment)?]));
    let (head, tail) = (&segments[0][..], &segments[segments.len() - 1][..]);
    let simple = match &segments[..] {
        [_] => test(Function::Equal, head),
        [_, _] if tail.is_empty() => test(Function::StartsWith, head),
        [_, _] if head.is_empty() => test(Function::EndsWith, tail),
        [_, _] => None,
        [_, middle, _] if head.is_empty() && tail.is_empty() => return test(Function::Contains, middle),
        _ => return None,
    };
    if simple.is_some() || subject.is_volatile() {
        return simple;
    }
    let (length, tail) =
        if segments.len() == 1 { ("char_length($0) = $1", &[][..]) } else { ("char_length($0) >= $1", tail) };
    let mut tests = vec![expand(length, &[subject.clone(), Expr::number(head.len() + tail.len())])];
    for (segment, mut at) in [(head, 1), (tail, -(tail.len() as i64))] {
        for run in segment.split(Option::is_none) {
            if !run.is_empty() {
                tests.push(expand(
                    "substr($0, $1, $2) = $3",
                    &[subject.clone(), Expr::number(at), Expr::number(run.len()), word(run)?],
                ));
            }
            at += run.len() as i64 + 1;
        }
    }
    Some(Expr::connect(Function::And, tests))
}

/// The parts between the `%`s. A `_` is none.
fn segments(pattern: &str) -> Vec<Vec<Option<char>>> {
    let (mut segments, mut segment) = (Vec::new(), Vec::new());
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        match character {
            '%' if segment.is_empty() && !segments.is_empty() => {}
            '%' => segments.push(std::mem::take(&mut segment)),
            '_' => segment.push(None),
            '\\' => segment.push(characters.next().or(Some('\\'))),
            _ => segment.push(Some(character)),
        }
    }
    segments.push(segment);
    segments
}

/// `date_format(date, pattern)` as pieces of the date's ISO text.
pub fn date_format(date: &Expr, pattern: &str) -> Option<Expr> {
    let characters: Vec<char> = pattern.chars().collect();
    let pieces = characters.chunk_by(|a, b| a == b).map(|run| {
        let run = String::from_iter(run);
        let (start, length) = match run.as_str() {
            "yyyy" => (1, 4),
            "yy" => (3, 2),
            "MM" => (6, 2),
            "dd" => (9, 2),
            _ => {
                return (!run.starts_with(|c: char| c.is_alphabetic() || "'[]{}#".contains(c)))
                    .then(|| Expr::text(run));
            }
        };
        Some(expand("substr(to_date($0), $1, $2)", &[date.clone(), Expr::number(start), Expr::number(length)]))
    });
    let pieces: Vec<_> = pieces.collect::<Option<_>>()?;
    pieces.iter().any(|piece| piece.literal().is_none()).then(|| Expr::call(Function::Concat, pieces))
}
