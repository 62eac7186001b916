//! A Playwright suite, as it is, pins its app.

use serde_json::json;
use tracepin_tests::{Run, Workspace, install};

const PASSWORD: &str = "open-sesame-41";

#[test]
fn each_test_becomes_a_state_or_is_named() {
    let workspace = Workspace::copy_of("fixtures/playwright");
    std::os::unix::fs::symlink(install("@playwright/test", "1.66.1"), workspace.path("node_modules")).unwrap();
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let chrome = tracepin_browser::chrome::find(std::env::var("CHROME").ok().as_deref().map(Into::into)).unwrap();
    let with_server = |args: &[&str]| {
        let variables = [("PARTY_PORT", port.as_str()), ("PARTY_PASSWORD", PASSWORD)];
        Run::of(workspace.command(args).envs(variables).env("CHROME", &chrome))
    };

    let imported = with_server(&["record", "--playwright", "--json"]).exits(1).says("set PARTY_PASSWORD").json();
    let left_out = imported["leftOut"].as_array().unwrap();
    assert_eq!(left_out.len(), 2, "{left_out:?}");
    assert!(left_out[0]["reason"].as_str().unwrap().starts_with("it fails"));
    let offline =
        json!({ "test": "e2e/guests.spec.cjs › goes offline", "reason": "no step does what setOffline does" });
    assert_eq!(left_out[1], offline);
    let guests = &imported["states"][1];
    assert_eq!(json!([guests["id"], guests["after"]]), json!(["guests-invites-and-removes", "host-signs-in"]));
    assert!(guests["steps"].as_array().unwrap().contains(&json!({ "wait": 2000 })), "{guests}");
    assert_eq!(imported["states"][2]["entry"], "/help");
    assert!(!workspace.read(".lab/state-dag.json").contains(PASSWORD));

    with_server(&["pin", "--states=guests-invites-and-removes"]).exits(0);
    for function in ["signIn", "seat", "uninvite"] {
        assert!(workspace.path(&format!("tests/replay/{function}.test.mjs")).exists(), "{function}");
    }

    // With no server, no password and no mocks.
    std::fs::remove_file(workspace.path("server.cjs")).unwrap();
    std::fs::remove_dir_all(workspace.path(".lab/characterize/cache")).unwrap();
    assert_eq!(workspace.run(&["verify", "--browser", "--json"]).exits(0).json()["page"], "same");
}
