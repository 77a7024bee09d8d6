use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

const TOOLS: [Spec; 6] = [
    Spec::read("get_link", "", "").essential(),
    Spec::read("list_tags", "", ""),
    Spec::write("create_link", "", "").essential(),
    Spec::write("delete_link", "", ""),
    Spec::read("audit", "", "").extra(),
    Spec::write("delete_note", "", "").extra(),
];
const STANDARD: &str = "get_link list_tags create_link delete_link";

fn lists(allow: &str, deny: &str) -> Filter {
    Filter {
        prefix: "X",
        allow: allow.to_owned(),
        deny: deny.to_owned(),
        ..Filter::default()
    }
}

fn read_only(allow: &str, deny: &str) -> Filter {
    Filter {
        read_only: true,
        ..lists(allow, deny)
    }
}

fn extra(allow: &str, deny: &str) -> Filter {
    Filter {
        extra: true,
        ..lists(allow, deny)
    }
}

#[test]
fn the_lists_choose_the_tools() {
    for (filter, expected) in [
        (lists("", ""), STANDARD),
        (lists("  ", " , "), STANDARD),
        (lists("*", ""), STANDARD),
        (lists("essential", ""), "get_link create_link"),
        (
            lists(" ESSENTIAL,, List_* ", "create_link"),
            "get_link list_tags",
        ),
        (
            lists("", "delete_*,audit"),
            "get_link list_tags create_link",
        ),
        (lists("delete_*", ""), "delete_link"),
        (read_only("", "delete_link"), "get_link list_tags"),
        (read_only("essential", ""), "get_link"),
        (read_only("*", ""), "get_link list_tags"),
        (
            extra("", "delete_*"),
            "get_link list_tags create_link audit",
        ),
        (
            Filter {
                read_only: true,
                ..extra("", "")
            },
            "get_link list_tags audit",
        ),
    ] {
        let mut warnings = Vec::new();
        assert_eq!(
            filter.select(&TOOLS, &mut warnings).unwrap().join(" "),
            expected,
            "{filter:?}"
        );
        assert_eq!(warnings, [""; 0]);
    }
}

#[test]
fn a_bad_list_stops_the_start_and_names_the_cause() {
    for (filter, expected) in [
        (
            lists("get_link,get_lnk", ""),
            "X_ALLOW_TOOLS: entry 2 (\"get_lnk\") matches no tool. The tools are: get_link, list_tags, create_link, delete_link.",
        ),
        (
            lists("", "zap_*"),
            "X_DENY_TOOLS: entry 1 (\"zap_*\") matches no tool",
        ),
        (lists("*_link", ""), "a single * at its end"),
        (lists("list_*_x", ""), "a single * at its end"),
        (lists("**", ""), "a single * at its end"),
        (lists("", "essential"), "only in the allow list"),
        (lists("get_link", "get_*"), "No tool is left"),
        (lists("audit", ""), "X_EXTRA_TOOLS=true"),
        (read_only("delete_link", ""), "X_READ_ONLY is on"),
        (read_only("delete_*", ""), "No tool is left"),
        (lists("eyJhbGciOi.secret", ""), "entry 1 matches no tool"),
    ] {
        let message = filter
            .select(&TOOLS, &mut Vec::new())
            .unwrap_err()
            .to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_pattern_over_write_tools_only_warns_in_read_only_mode() {
    let mut warnings = Vec::new();
    assert_eq!(
        read_only("get_link,delete_*", "").select(&TOOLS, &mut warnings),
        Ok(vec!["get_link"])
    );
    assert_eq!(
        warnings,
        ["X_ALLOW_TOOLS: entry 2 (\"delete_*\") covers write tools, which X_READ_ONLY keeps off."]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_list_gets_past_read_only_mode_or_the_extra_switch(
        allow in r"((essential|get_|delete_|link|audit|\*|,| |\PC){0,5})",
        deny in r"((list_|\*|,|\PC){0,3})",
    ) {
        for name in read_only(&allow, &deny).select(&TOOLS, &mut Vec::new()).unwrap_or_default() {
            prop_assert!(["get_link", "list_tags"].contains(&name));
        }
    }
}
