//! Scene and smoke tests: `stub-states`, `capture --scene-only` and `--baseline`, `verify-states` and `accept`.

use std::process::Command;

use serde_json::{Value, json};
use tracepin_tests::{Run, Workspace, binary, install, page};

const BUNDLE: &str = "public/bundle.js";
const CONFIG: &str = "tracepin.toml";

fn scene(workspace: &Workspace, state: &str) -> Value {
    let stored: Value =
        serde_json::from_str(&workspace.read(&format!(".lab/characterize/scenes/{state}.json"))).unwrap();
    stored["scene"].clone()
}

/// Each failure as `<case>: <message>`.
fn failures(workspace: &Workspace) -> Vec<String> {
    let report = workspace.run(&["verify-states", "--json"]).exits(1).json();
    let line =
        |failure: &Value| format!("{}: {}", failure["case"].as_str().unwrap(), failure["message"].as_str().unwrap());
    report["failures"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn the_examples_in_the_docs_run() {
    page::run("docs/scenes.md", &Workspace::with(&[]));
}

#[test]
fn a_three_scene_is_steady_and_shows_a_move_and_a_colour() {
    let workspace = Workspace::with(&[
        (
            "public/index.html",
            r#"<!doctype html><canvas width="96" height="64"></canvas><script type="module" src="bundle.js"></script>"#,
        ),
        (
            BUNDLE,
            "import * as THREE from './three.js';
            const [scene, clock] = [new THREE.Scene(), new THREE.Clock()];
            const camera = new THREE.PerspectiveCamera(50, 1.5);
            camera.position.z = 4;
            const crate = new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshBasicMaterial({ color: '#e4572e' }));
            crate.name = 'crate';
            crate.position.set(1 / 3, Math.random(), 0);
            scene.add(crate);
            const renderer = new THREE.WebGLRenderer({ canvas: document.querySelector('canvas') });
            renderer.setAnimationLoop(() => {
              crate.rotation.y += clock.getDelta();
              renderer.render(scene, camera);
            });",
        ),
    ]);
    let three = std::fs::read(install("three", "0.160.1").join("three/build/three.module.js")).unwrap();
    workspace.write("public/three.js", three);
    workspace.write(CONFIG, "[scenes]\nsettle_ms = 50");
    workspace.run(&["stub-states", "--baseline"]).exits(0);
    let graph = &scene(&workspace, "boot")["three"]["Scene"];
    assert_eq!((&graph["children"]["crate"]["position"]["x"], &graph["camera"]["fov"]), (&json!(0.3333), &json!(50)));
    assert!(graph["children"]["crate"]["quaternion"].is_object() && !graph.to_string().contains("uuid"), "{graph}");

    // Its id draws random numbers, which must not move the crate.
    workspace.edit(BUNDLE, "const camera", "new THREE.Group();\nconst camera");
    workspace.run(&["verify-states"]).exits(0).says("2 passed");
    for (from, to, difference) in [
        ("1 / 3", "0.5", "position.x: recorded 0.3333, replayed 0.5"),
        ("#e4572e", "#e4672e", r##"material.color: recorded "#e4572e", replayed "#e4672e""##),
    ] {
        workspace.edit(BUNDLE, from, to);
        let found = failures(&workspace);
        assert_eq!(found[0], format!("scene:boot: three.Scene.children.crate.{difference}"));
        assert!(found[1].starts_with("smoke:boot: ") && found[1].contains("pixels in the region"), "{found:?}");
        workspace.edit(BUNDLE, to, from);
    }
    assert!(workspace.read(".lab/characterize/reports/smoke/boot.diff.png").contains("PNG"));
}

#[test]
fn time_and_chance_are_the_same_in_each_visit() {
    let body = "<style>@keyframes turn { to { rotate: 1turn } } p { width: 50px; animation: turn 1s infinite linear }
        b { transition: color 40ms } </style><p>x</p><b>y</b><input autofocus><iframe src='frame.html'></iframe>";
    let bundle = "const log = JSON.parse(sessionStorage.log ?? '[]');
        const note = (what) => { log.push([what, Date.now() - Date.UTC(2024, 0, 15, 12)]); sessionStorage.log = JSON.stringify(log); };
        note('load');
        const ids = (sessionStorage.ids = (sessionStorage.ids ?? '') + Math.random() + crypto.randomUUID() + ' ');
        document.cookie = `kept=1; expires=${new Date(Date.now() + 864e5).toUTCString()}`;
        fetch('frame.html').then((response) => response.text()).then(() => setTimeout(note, 40, 'fetched'));
        document.querySelector('b').ontransitionend = () => note('faded');
        onmessage = ({ data }) => (window.fromFrame = data);";
    let steps = json!([
        { "waitUntil": "log.length === 2" },
        { "eval": "new Promise((resolve) => setTimeout(resolve, 30))" },
        { "eval": "for (const end = Date.now() + 5; Date.now() < end; );" },
        { "goto": "index.html" },
        { "eval": "document.querySelector('b').style.color = 'red'" },
    ]);
    let snapshot = "({ log, ids, cookie: document.cookie, fromFrame, odd: new Map([[NaN, -0]]) })";
    let workspace = Workspace::app(body, bundle).states(json!([{ "id": "a", "steps": steps, "snapshot": snapshot }]));
    workspace
        .write("public/frame.html", "<script>setTimeout(() => parent.postMessage(performance.now()), 20)</script>");
    workspace.write(CONFIG, "[scenes]\nsettle_ms = 100");
    let captured = workspace.run(&["capture", "--scene-only", "--baseline", "--json"]).exits(0).json();
    assert_eq!((&captured["completedStates"], &captured["snapshots"]["a"]["odd"]), (&json!(["a"]), &json!({})));
    assert_eq!(workspace.files(".lab/characterize/traces"), [""; 0]);

    let snapshot = &scene(&workspace, "a")["snapshot"];
    let log = json!([["load", 0], ["fetched", 40], ["load", 128], ["fetched", 168], ["faded", 192]]);
    assert_eq!((&snapshot["log"], &snapshot["cookie"], &snapshot["fromFrame"]), (&log, &json!("kept=1"), &json!(20)));
    assert_eq!(snapshot["odd"], json!({ "(Map)": [["(NaN)", "(-0)"]] }));
    let ids: Vec<_> = snapshot["ids"].as_str().unwrap().split_whitespace().collect();
    assert_ne!(ids[0], ids[1]);
}

#[test]
fn what_varies_is_refused_until_it_is_masked() {
    let body = "<div id=advert style='width: 300px; height: 40px'></div><h1>Shop</h1>";
    let bundle = "advert.textContent = window.token = URL.createObjectURL(new Blob()).slice(-8);";
    let state = json!({ "id": "a", "steps": [{ "waitUntil": "window.token" }], "snapshot": "({ token })" });
    let workspace = Workspace::app(body, bundle).states(json!([state]));
    workspace.write(CONFIG, "[scenes]\nsettle_ms = 0");
    workspace.run(&["stub-states", "--baseline"]).exits(1).says("two visits differ").says("snapshot.token: first \"");
    assert_eq!((workspace.files("tests"), workspace.files("parity")), (vec![], vec![]));

    let masks = "[tolerance]\nmasks = [{ key = 'token' }]\n[scenes]\nsettle_ms = 0\nmasks = [{ selector = '#advert' }]";
    workspace.write(CONFIG, masks);
    workspace.run(&["stub-states", "--baseline"]).exits(0);
    workspace.edit("public/index.html", "<h1>Shop</h1>", "<div><h1>Sh<span>op</span></h1></div><hr hidden>");
    workspace.edit(
        "public/index.html",
        "<div><h1>",
        "<div style='position: fixed; inset: 0 0 auto auto; padding: 5px; background: red'></div><div><h1>",
    );
    let found = failures(&workspace);
    assert_eq!(
        found,
        ["smoke:a: 100 pixels in the region [1014, 0, 10, 10], such as 1014,5: recorded #ffffff, replayed #ff0000"]
    );
    workspace.write(
        CONFIG,
        masks
            .replace("}]\n[scenes]", "}]\n[scenes]\npixel_tolerance = 50")
            .replace("'#advert' }", "'#advert' }, { region = [1014, 0, 5, 10] }"),
    );
    let hits = "Masked: key token (1), pixel_tolerance (50), region [1014, 0, 5, 10] (1), selector #advert (1).";
    workspace.run(&["verify-states"]).exits(0).says(hits);
}

#[test]
fn secrets_stay_out_of_scenes_and_screenshots() {
    let body = "<input id=key type=password><div id=host style='text-transform: uppercase'></div>";
    let bundle =
        "const shadow = host.attachShadow({ mode: 'open' }); key.oninput = () => (shadow.textContent = key.value);";
    let steps = json!([{ "fill": "#key", "text": "${env:SHOP_KEY}" }]);
    let workspace =
        Workspace::app(body, bundle).states(json!([{ "id": "a", "steps": steps, "snapshot": "[key.value]" }]));
    workspace.write(CONFIG, "[scenes]\nsettle_ms = 0");
    let run = |args: &[&str]| Run::of(workspace.command(args).env("SHOP_KEY", "walnut-tree"));
    run(&["capture", "--scene-only", "--baseline"]).exits(1).says("the page shows a secret");
    assert_eq!(scene(&workspace, "a")["snapshot"], json!(["${env:SHOP_KEY}"]));
    for file in workspace.files("") {
        assert!(!file.ends_with(".png") && !workspace.read(&file).to_lowercase().contains("walnut"), "{file}");
    }
    workspace.write(CONFIG, "[scenes]\nsettle_ms = 0\nmasks = [{ selector = '#host' }]");
    run(&["capture", "--baseline", "--bundle", BUNDLE]).exits(0).says("Captured 1 of 1").says("Took 1 of 1 baseline");
    assert!(!workspace.path(".lab/characterize/traces/a.png").exists());
}

#[test]
fn what_the_app_derives_from_a_secret_stays_out_of_scenes_and_screenshots() {
    let bundle = "var backwards; key.oninput = () => {
        backwards = out.textContent = [...key.value].reverse().join('');
        paint.getContext('2d').fillText(key.value, 0, 20);
    };";
    let steps = json!([{ "fill": "#key", "text": "${env:SHOP_KEY}" }]);
    let workspace = Workspace::app("<input id=key type=password><p id=out></p><canvas id=paint></canvas>", bundle)
        .states(json!([{ "id": "a", "steps": steps, "snapshot": "[backwards, backwards.length]" }]));
    workspace.write(CONFIG, "[scenes]\nsettle_ms = 0");
    let run = |args: &[&str]| Run::of(workspace.command(args).env("SHOP_KEY", "walnut-tree"));
    run(&["capture", "--scene-only", "--baseline"]).exits(1).says("the page shows a secret");
    assert_eq!(scene(&workspace, "a")["snapshot"], json!(["[derived from a secret]", 11]));
    for file in workspace.files("") {
        assert!(!file.ends_with(".png") && !workspace.read(&file).contains("tunlaw"), "{file}");
    }
    run(&["verify-states"]).exits(0).says("Masked: [derived from a secret]");
    workspace.edit(BUNDLE, "join('')", "join('.')");
    run(&["verify-states"]).exits(1).says("snapshot[1]");
}

#[test]
fn capture_keeps_a_screenshot_only_where_no_secret_can_be_on_it() {
    let body = "<style>p::after { content: attr(title) }</style><input id=key type=password><input id=hint><p id=note>";
    let state = |id, source| json!({ "id": id, "after": "typed", "steps": [{ "eval": source }] });
    let workspace = Workspace::app(body, "").states(json!([
        { "id": "typed", "steps": [{ "fill": "#key", "text": "${env:SHOP_KEY}" }] },
        state("styled", "note.title = key.value"),
        state("hinted", "hint.placeholder = key.value"),
        state("drawn", "document.body.append(document.createElement('canvas'))"),
    ]));
    Run::of(workspace.command(&["capture", "--bundle", BUNDLE]).env("SHOP_KEY", "walnut-tree")).exits(0);
    let pictures: Vec<_> = workspace.files("").into_iter().filter(|file| file.ends_with(".png")).collect();
    assert_eq!(pictures, [".lab/characterize/traces/typed.png"]);
}

#[test]
fn scaffolds_are_filled_and_run_under_each_runner() {
    let states = json!([{ "id": "boot" }, { "id": "it's/odd" }, { "id": "twice" }]);
    let workspace = Workspace::app("<p>Open</p>", "").states(states);
    workspace.write(CONFIG, "[app]\nbuild = 'echo >> .lab/builds'\n[scenes]\nsettle_ms = 0");
    let todo = |name: &str| format!("import {{ test }} from 'vitest';\ntest.todo({name:?});\n");
    let scaffolds = [
        ("tests/scene/pages/boot.test.ts", todo("boot")),
        ("tests/scene/odd.test.mjs", todo("it's/odd")),
        ("tests/smoke/boot.test.mjs", todo("boot")),
        ("tests/smoke/odd.test.ts", todo("it's/odd")),
        ("tests/scene/one.test.ts", todo("twice")),
        ("tests/scene/other.test.ts", todo("twice")),
        ("tests/scene/typo.test.ts", todo("bot")),
        ("tests/smoke/edited.test.ts", todo("twice")),
    ];
    let hash = |(path, text): &(&str, String)| {
        workspace.write(path, text);
        let script = "process.stdout.write(crypto.createHash('sha256').update(process.argv[1]).digest('hex'))";
        (path.to_string(), Value::from(Run::of(Command::new("node").args(["-e", script, text])).stdout))
    };
    let hashes: serde_json::Map<_, _> = scaffolds.iter().map(hash).collect();
    let fingerprints = json!({ "schemaVersion": "shibuk-seed-fingerprints/v1", "scaffolds": hashes });
    workspace.write("tests/.seed-fingerprints.json", fingerprints.to_string());
    workspace.edit("tests/smoke/edited.test.ts", "\n", " \n");
    workspace.run(&["stub-states", "--regen-stale", "--symbol=boot"]).exits(1).says("there is no scene at");

    workspace.run(&["capture", "--scene-only", "--states=it's/odd"]).exits(0);
    workspace.run(&["capture", "--baseline", "--states=boot", "--bundle", BUNDLE]).exits(0);
    assert!(workspace.read(".lab/characterize/traces/boot.png").contains("PNG"));
    // Only the code that was traced may supply a missing scene.
    workspace.write(BUNDLE, "// edited");
    workspace.run(&["stub-states", "--regen-stale", "--module-prefix=pages/"]).exits(1).says("there is no scene at");
    workspace.write(BUNDLE, "");
    let narrowed = workspace.run(&["stub-states", "--regen-stale", "--module-prefix=pages/", "--json"]).exits(0).json();
    assert_eq!(narrowed["written"], json!([scaffolds[0].0]));
    let rest = workspace.run(&["stub-states", "--regen-stale", "--json"]).exits(1).json();
    assert_eq!(rest["written"], json!([scaffolds[1].0, scaffolds[2].0]));
    assert_eq!(rest["skipped"], json!(["tests/smoke/edited.test.ts"]));
    let reasons: Vec<_> = rest["toolingGaps"].as_array().unwrap().iter().map(|gap| &gap["reason"]).collect();
    assert_eq!(reasons, ["ambiguous-symbol", "ambiguous-symbol", "unknown-symbol", "missing-baseline"]);
    assert!(workspace.read(".lab/ledger.jsonl").contains("missing-baseline"));
    for (path, text) in &scaffolds[3..] {
        assert_eq!(workspace.read(path).replace(" \n", "\n"), *text);
        std::fs::remove_file(workspace.path(path)).unwrap();
    }

    std::os::unix::fs::symlink(install("vitest", "3.2.4"), workspace.path("node_modules")).unwrap();
    let runners = [
        ("node".into(), &["--test", scaffolds[1].0, scaffolds[2].0][..], " pass 2\n"),
        (install("bun", "1.2.21").join(".bin/bun"), &["test"], " 3 pass\n"),
        (workspace.path("node_modules/.bin/vitest"), &["run"], " 3 passed (3)"),
    ];
    let run = |(program, args, _): &(std::path::PathBuf, &[&str], &str), code| {
        let mut command = Command::new(program);
        command.args(*args).current_dir(workspace.root()).env("TRACEPIN", binary());
        let run = Run::of(command.env("NO_COLOR", "1").env("DO_NOT_TRACK", "1")).exits(code);
        run.stdout + &run.stderr
    };
    workspace.write(".lab/builds", "");
    for (index, runner) in runners.iter().enumerate() {
        let output = run(runner, 0);
        assert!(output.contains(runner.2), "{output}");
        assert!(index > 0 || workspace.read(".lab/builds") == "\n", "the files did not share one run");
    }
    workspace.edit("public/index.html", "Open", "Closed");
    for output in runners.iter().map(|runner| run(runner, 1)) {
        assert!(output.contains("text 'Closed'") && output.contains("verify-states --case=smoke:boot"), "{output}");
    }
    std::fs::remove_file(workspace.path(".lab/characterize/scenes/boot.json")).unwrap();
    std::fs::remove_file(workspace.path("parity/baseline/boot.png")).unwrap();
    workspace.run(&["verify-states", "--states=boot"]).exits(1).says("0 failed, 2 inconclusive");
}

#[test]
fn faults_are_red_and_change_no_expectation() {
    let workspace = Workspace::app("<button>Go</button><div>1</div><div>2<span>3</span></div>", "")
        .states(json!([{ "id": "a", "steps": [{ "click": "button" }] }]));
    workspace.run(&["verify-states"]).exits(2).says("run `tracepin stub-states`");
    for (settings, message) in [
        ("inspectors = ['absent.js']", "correct `inspectors`"),
        ("date = 'today'", "scenes.date cannot be"),
        ("masks = [{ selector = 'p', states = ['b'] }]", "there is no state named \"b\""),
    ] {
        workspace.write(CONFIG, format!("[scenes]\n{settings}"));
        workspace.run(&["stub-states"]).exits(2).says(message);
    }
    workspace.write(CONFIG, "[scenes]\nsettle_ms = 0");
    let written = workspace.run(&["stub-states", "--json"]).exits(0).says("there is no baseline").json();
    assert_eq!(written["written"], json!(["tests/scene/a.test.mjs"]));
    workspace.run(&["verify-states", "--case=smoke:a"]).exits(1).says("0 passed, 0 failed, 1 inconclusive");
    workspace.write("parity/baseline/a.png", "version https://git-lfs.github.com/spec/v1");
    workspace.run(&["verify-states"]).exits(2).says("parity/baseline/a.png is not a whole PNG image");
    std::fs::remove_file(workspace.path("parity/baseline/a.png")).unwrap();

    let before = scene(&workspace, "a");
    assert_eq!(before["accessibility"][2], "  text '1 23'");
    workspace.write(BUNDLE, "setTimeout(() => { throw new Error('late'); });");
    workspace.run(&["stub-states"]).exits(0);
    assert!(failures(&workspace)[0].contains("Error: late"));
    workspace.edit(".lab/state-dag.json", r#"{"click":"button"}"#, r#"{"eval":"absent()"}"#);
    workspace.run(&["accept", "--case=scene:a", "--reason=x"]).exits(1).says("absent is not defined");
    assert_eq!(scene(&workspace, "a"), before);

    workspace.edit(".lab/state-dag.json", r#""a""#, r#""b""#);
    workspace.run(&["stub-states", "--module-prefix=z"]).exits(1).says("Removed tests/scene/a.test.mjs");
}

#[test]
fn a_snapshot_sees_into_collections_and_getters() {
    let bundle = "const query = new URLSearchParams('a=1');
        const purse = new (class { #cents = 250; get cents() { return this.#cents; } })();";
    let workspace = Workspace::app("", bundle).states(json!([{ "id": "boot", "snapshot": "({ query, purse })" }]));
    workspace.run(&["stub-states"]).exits(0);
    for (from, to, says) in [("a=1", "a=2", "snapshot.query"), ("250", "251", "snapshot.purse.cents")] {
        workspace.edit(BUNDLE, from, to);
        workspace.run(&["verify-states"]).exits(1).says(says);
        workspace.edit(BUNDLE, to, from);
    }
}
