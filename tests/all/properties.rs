//! What must hold for every valid pipeline. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` widen the search.

use crate::faults::plant;
use crate::generate::definitions;
use crate::harness::*;
use dpe_bdt::{Agreement, Options, Target};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

fn config(cases: u32) -> Config {
    let quick = Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() };
    if std::env::var_os("PROPTEST_CASES").is_some() {
        Config { failure_persistence: None, ..Config::default() }
    } else {
        quick
    }
}

/// Reverses the keys of every object, and the items of each list whose order means nothing.
fn shuffle(value: &mut Value, is_unordered: &impl Fn(&str) -> bool) {
    match value {
        Value::Object(object) => {
            *object = std::mem::take(object).into_iter().rev().collect();
            for (key, part) in object {
                part.as_array_mut().filter(|_| is_unordered(key)).into_iter().for_each(|items| items.reverse());
                shuffle(part, is_unordered);
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| shuffle(item, is_unordered)),
        _ => {}
    }
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn conversions_pass_check_keep_their_meaning_and_settle(dpe in definitions()) {
        assert_round_trips(&dpe, &Options::default(), "the definition");
    }

    #[test]
    fn order_changes_neither_the_bytes_nor_the_meaning(dpe in definitions()) {
        let mut shuffled = json(&dpe);
        shuffle(&mut shuffled, &|key| ["datasources", "filters", "joins", "transforms", "aggregates", "appends", "writebacks", "parameters", "criteria"].contains(&key));
        prop_assert_eq!(convert(&shuffled.to_string()), convert(&dpe));
        shuffle(&mut shuffled, &|key| ["fields", "expressionFields", "sources"].contains(&key));
        prop_assert!(changes(&dpe, &shuffled.to_string(), &Options::default()).is_empty());
    }

    #[test]
    fn an_unedited_transform_gives_its_base_back(dpe in definitions()) {
        let (transform, options) = (convert(&dpe), Options::default());
        let outcome = dpe_bdt::rebase(input(&transform), input(&dpe), None, &options);
        prop_assert_eq!(errors(&outcome.findings), [""; 0]);
        prop_assert_eq!(&outcome.value[0].text, &try_convert(&dpe, Some(Target::Dpe), &options).unwrap());
    }
}

proptest! {
    #![proptest_config(config(25))]

    #[test]
    fn both_conversions_give_the_same_rows(dpe in definitions()) {
        let transform = convert(&dpe);
        for converted in [&transform, &convert(&transform)] {
            let verification = verification(&dpe, Some(converted), &Options::default());
            prop_assert_ne!(verification.agreement(), Agreement::Different, "{}", verification);
        }
    }

    #[test]
    fn what_diff_calls_the_same_gives_the_same_rows(dpe in definitions()) {
        let options = Options::default();
        for fault in plant(&convert(&dpe), 20).iter().filter(|fault| changes(&dpe, &fault.text, &options).is_empty()).take(3) {
            let verification = verification(&dpe, Some(&fault.text), &options);
            prop_assert_ne!(verification.agreement(), Agreement::Different, "{}\n{}", fault.description, verification);
        }
    }
}
