//! Creating, renaming, merging and deleting tags.

use anyhow::Result;
use sandbox::linkwarden::{NewLink, Options, Rights, Version};
use serde_json::{Value, json};

use super::{Setup, UNKNOWN, assert_mentions, statuses};

#[tokio::test]
async fn an_omitted_setting_stays_and_null_clears_one_only_when_approved() -> Result<()> {
    let setup = Setup::new().await?;
    let settings = async || {
        setup
            .me
            .tag("Papers")
            .await
            .map(|tag| json!([tag.row["archiveAsPDF"], tag.row["aiTag"]]))
    };
    let names = json!(["Papers", "papers", "t".repeat(51)]);
    let report = setup
        .unasked(
            "create_tags",
            json!({"names": names, "archive_as_pdf": true, "ai_tag": null}),
        )
        .await;
    assert_eq!(statuses(&report), ["created", "repeated", "invalid"]);

    assert_eq!(
        statuses(
            &setup
                .unasked("create_tags", json!({"names": ["PAPERS"]}))
                .await
        ),
        ["exists"]
    );
    assert_eq!(
        statuses(
            &setup
                .unasked("create_tags", json!({"names": ["papers"], "ai_tag": false}))
                .await
        ),
        ["updated"]
    );
    assert_eq!(settings().await?, json!([true, false]));
    setup
        .asked(
            "create_tags",
            json!({"names": ["Papers"], "archive_as_pdf": null}),
            &["archive settings"],
        )
        .await;
    assert_eq!(
        (settings().await?, setup.tag_names().await?.len()),
        (json!([null, false]), 1)
    );
    Ok(())
}

#[tokio::test]
async fn a_rename_is_literal_and_refuses_a_name_in_use() -> Result<()> {
    let setup = Setup::new().await?;
    let link = setup.tagged(&["js", "100%\\done"]).await?;
    let id = setup.me.tag("js").await?.id;
    assert_eq!(
        setup
            .unasked("search_links", json!({"query": "!is:untagged"}))
            .await["total"],
        1
    );
    assert_mentions(
        &setup
            .refused("rename_tag", json!({"tag_id": id, "name": "100%\\done"}))
            .await,
        &["merge_tags"],
    );
    assert_eq!(
        setup
            .unasked("rename_tag", json!({"tag_id": id, "name": "js"}))
            .await["status"],
        "unchanged"
    );

    setup
        .asked(
            "rename_tag",
            json!({"tag_id": id, "name": "JS"}),
            &["1 link"],
        )
        .await;
    assert_eq!(setup.tags_of(link).await?, ["100%\\done", "JS"]);
    assert_mentions(
        &setup
            .unasked("search_links", json!({"query": "!is:untagged"}))
            .await
            .to_string(),
        &["\"JS\""],
    );
    Ok(())
}

#[tokio::test]
async fn a_deletion_reports_unknown_and_foreign_tags() -> Result<()> {
    let setup = Setup::new().await?;
    let (owner, team) = setup.join_team(Rights::ALL).await?;
    owner
        .link(NewLink::titled("Theirs").tags(["theirs"]).collection(team))
        .await?;
    let link = setup.tagged(&["a", "b", "c"]).await?;
    let ids = [
        setup.me.tag("a").await?.id,
        UNKNOWN,
        owner.tag("theirs").await?.id,
        setup.me.tag("b").await?.id,
    ];

    let report = setup
        .asked("delete_tags", json!({"tag_ids": ids}), &["Delete 2 tags"])
        .await;
    assert_eq!(
        statuses(&report),
        ["deleted", "not_found", "refused", "deleted"]
    );
    assert_eq!(setup.tags_of(link).await?, ["c"]);
    assert_mentions(
        &setup
            .refused(
                "merge_tags",
                json!({"tag_ids": [UNKNOWN], "new_name": "empty"}),
            )
            .await,
        &["not found"],
    );
    assert_eq!(setup.tag_names().await?, ["c", "theirs"]);
    Ok(())
}

#[tokio::test]
async fn a_tag_that_is_merged_into_keeps_its_links_and_settings() -> Result<()> {
    for pdf in [Value::Null, json!(true)] {
        let setup = Setup::new().await?;
        let links = [
            setup.tagged(&["js", "other"]).await?,
            setup.tagged(&["JavaScript"]).await?,
            setup.tagged(&["js", "ecma"]).await?,
        ];
        setup
            .me
            .post(
                "/tags",
                json!({"tags": [{"label": "JavaScript", "archiveAsPDF": pdf}]}),
            )
            .await?;
        let ids = [setup.me.tag("js").await?.id, setup.me.tag("ecma").await?.id];

        let result = setup
            .asked(
                "merge_tags",
                json!({"tag_ids": ids, "new_name": "JavaScript"}),
                &["Merge 2 tags", "3 links"],
            )
            .await;
        let target = setup.me.tag("JavaScript").await?;
        assert_eq!(
            (&result["status"], &result["id"]),
            (&json!("merged"), &json!(target.id))
        );
        assert_eq!((target.links, &target.row["archiveAsPDF"]), (3, &pdf));
        assert_eq!(setup.tag_names().await?, ["JavaScript", "other"]);

        setup.undo().await;
        assert_eq!(setup.tags_of(links[0]).await?, ["js", "other"]);
        assert_eq!(setup.tags_of(links[1]).await?, ["JavaScript"]);
        assert_eq!(setup.tags_of(links[2]).await?, ["ecma", "js"]);
    }
    Ok(())
}

#[tokio::test]
async fn one_approval_removes_all_rarely_used_tags() -> Result<()> {
    let setup = Setup::new().await?;
    let common = || (0..40).map(|n| format!("common{n}"));
    setup
        .many(2, |n| {
            NewLink::titled(format!("L{n}"))
                .tags(common().chain((0..50).map(|rare| format!("rare{n}-{rare}"))))
        })
        .await?;
    setup
        .me
        .post(
            "/tags",
            json!({
                "tags": (0..20).map(|n| json!({"label": format!("unused{n}")})).collect::<Vec<_>>(),
            }),
        )
        .await?;
    assert_eq!(setup.tag_names().await?.len(), 160);

    let report = setup
        .asked(
            "organize_tags",
            json!({"delete_max_links": 1}),
            &["Delete 120 tags"],
        )
        .await;
    assert_eq!(report["counts"], json!({"deleted": 120}));
    let left = setup.tag_names().await?;
    assert!(left.len() == 40 && left.iter().all(|name| name.starts_with("common")));

    assert_eq!(setup.undo().await["counts"], json!({"restored": 120}));
    assert!(
        setup
            .me
            .links()
            .await?
            .iter()
            .all(|link| link.tags.len() == 90)
    );
    Ok(())
}

#[tokio::test]
async fn merges_renames_and_deletions_go_together_and_come_back_together() -> Result<()> {
    let setup = Setup::new().await?;
    let before = ["Ad-Tech", "ad tech", "junk", "pdfs", "rust"];
    let (link, other) = (
        setup.tagged(&before).await?,
        setup.tagged(&["adtech"]).await?,
    );
    setup.me.post("/tags", json!({
        "tags": [{"label": "papers", "archiveAsPDF": true}, {"label": "junk", "aiTag": true}],
    })).await?;
    let plan = json!({
        "merges": [
            {"from": ["AD TECH", "absent"], "into": "adtech"},
            {"from": ["Ad-Tech", "adtech"], "into": "adtech"},
            {"from": ["rust"], "into": "Rust"}, {"from": ["pdfs"], "into": "papers"},
        ],
        "delete": ["junk", "absent"],
    });
    let report = setup
        .asked(
            "organize_tags",
            plan,
            &[
                "Merge 3 tags",
                "Rename 1 tag",
                "Delete 1 tag",
                "archive settings",
            ],
        )
        .await;

    assert_eq!(
        statuses(&report),
        ["merged", "renamed", "merged", "deleted", "not_found"]
    );
    assert_mentions(report["results"][0]["note"].as_str().unwrap(), &["absent"]);
    assert_eq!(setup.tag_names().await?, ["Rust", "adtech", "papers"]);
    assert_eq!(setup.tags_of(link).await?, ["Rust", "adtech", "papers"]);

    setup.undo().await;
    assert_eq!(setup.tags_of(link).await?, before);
    assert_eq!(setup.tags_of(other).await?, ["adtech"]);
    assert_eq!(setup.me.tag("junk").await?.row["aiTag"], true);
    Ok(())
}

#[tokio::test]
async fn a_plan_that_contradicts_itself_writes_nothing() -> Result<()> {
    let setup = Setup::new().await?;
    setup.tagged(&["a", "b", "c", "Go", "GO"]).await?;
    for (plan, words) in [
        (
            json!({"merges": [{"from": ["a"], "into": "b"}, {"from": ["b"], "into": "c"}]}),
            "cannot both",
        ),
        (
            json!({"merges": [{"from": ["a"], "into": "b"}], "delete": ["b"]}),
            "be deleted",
        ),
        (json!({"delete": ["a", "go"]}), "exact spelling"),
        (json!({"merges": [], "delete": []}), "Give `merges`"),
    ] {
        assert_mentions(
            &setup.refused("organize_tags", plan).await,
            &[words, "Nothing was changed"],
        );
    }
    assert_eq!(setup.tag_names().await?.len(), 5);
    Ok(())
}

#[tokio::test]
async fn an_old_instance_merges_renames_and_deletes() -> Result<()> {
    let (_stand_in, setup) = Setup::on_stand_in(Options {
        version: Version(2, 11, 6),
        ..Options::default()
    })
    .await?;
    setup.tagged(&["a", "b", "c"]).await?;
    let ids = [setup.me.tag("a").await?.id, setup.me.tag("b").await?.id];
    let link = setup.tagged(&["d", "e"]).await?;
    let merge = json!({"merges": [{"from": ["d", "e"], "into": "c"}]});
    setup.asked("organize_tags", merge, &["Merge 2 tags"]).await;
    assert_eq!(setup.tags_of(link).await?, ["c"]);
    setup
        .asked("rename_tag", json!({"tag_id": ids[0], "name": "A"}), &[])
        .await;
    assert_eq!(
        setup
            .asked("delete_tags", json!({"tag_ids": ids}), &[])
            .await["counts"],
        json!({"deleted": 2})
    );
    assert_eq!(setup.tag_names().await?, ["c"]);
    Ok(())
}

#[tokio::test]
async fn a_merge_points_out_a_namesake_and_its_undo_removes_the_new_tag() -> Result<()> {
    let setup = Setup::new().await?;
    setup.tagged(&["a", "b", "go"]).await?;
    let ids = [setup.me.tag("a").await?.id, setup.me.tag("b").await?.id];
    let merged = setup
        .asked("merge_tags", json!({"tag_ids": ids, "new_name": "Go"}), &[])
        .await;
    let namesake = format!("Tag {}", setup.me.tag("go").await?.id);
    assert_mentions(merged["note"].as_str().unwrap(), &[&namesake]);

    setup.undo().await;
    assert_eq!(setup.tag_names().await?, ["a", "b", "go"]);
    Ok(())
}
