//! Slips behind a rewrite, in what the app hands to the browser and the DOM does not show.

use serde_json::json;
use tracepin_tests::Workspace;
use tracepin_tests::rewrite::{Bug, check};

/// The rewrite only moves `work` into a function with another name and another signature.
fn behind_a_rewrite(body: &str, work: &str, bugs: &[Bug]) {
    let original = format!("function work(text) {{ {work} }}\ngo.onclick = function start() {{ work('Hello'); }};");
    let rewrite = format!(
        "function perform(job) {{ const {{ text }} = job; {work} }}
        go.onclick = function start() {{ perform({{ text: 'Hello' }}); }};"
    );
    check(&format!("<button id=go>Go</button>{body}"), json!([{ "click": "#go" }]), [&original, &rewrite], bugs);
}

#[test]
fn a_value_that_has_become_undefined() {
    let work = "card.content.firstChild.textContent = 'For ' + text; box.showModal(); box.close('ok');";
    let bugs =
        [["' + text", "' + job.label", "For undefined"], ["close('ok')", "close(job.result)", "close(undefined)"]];
    behind_a_rewrite("<template id=card><li></li></template><dialog id=box></dialog>", work, &bugs);
}

#[test]
fn an_attribute_that_no_state_fires_keeps_its_values_and_its_function() {
    let handlers = "function pick(id) { out.append(id); } function drop(id) { out.remove(id); }";
    let original = format!(
        "{handlers} go.onclick = function list() {{ out.innerHTML = '<b onclick=\"pick(7); return false\">x</b>'; }};"
    );
    let rewrite = format!(
        "{handlers} const row = (id) => `<b onclick=\"pick('${{id}}');return false\">x</b>`;
        go.onclick = function list() {{ out.innerHTML = row(7); }};"
    );
    let bugs = [["row(7)", "row(0)", "pick('0')"], ["\"pick(", "\"drop(", "drop('7')"], ["'${id}'", "id", "pick(id)"]];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), [&original, &rewrite], &bugs);
}

#[test]
fn what_is_copied_counts_by_its_type_and_its_content() {
    let copy = "go.onclick = function copy() { navigator.clipboard.WRITE.then(() => out.append('Copied')); };
        old.onclick = function command() { document.execCommand('copy'); };
        document.oncopy = function rich(event) { event.clipboardData.setData('text/html', '<b>x</b>'); event.preventDefault(); };";
    let original = copy.replace("WRITE", "writeText('Hello')");
    let rewrite = copy.replace("WRITE", "write([item(['Hel', 'lo'])])")
        + "function item(parts) { return new ClipboardItem({ 'text/plain': new Blob(parts, { type: 'text/plain' }) }); }";
    let bugs = [["'lo'", "'p'", "Help"], ["Copied", "Cut", "Cut"], ["'text/html'", "'text/plain'", "as text/html"]];
    let steps = json!([{ "click": "#go" }, { "click": "#old" }]);
    check("<button id=go>Go</button><button id=old>Old</button>", steps, [&original, &rewrite], &bugs);
}

#[test]
fn what_is_meant_for_other_programs() {
    let body = "<link id=icon rel=icon href=data:,><link id=main rel=canonical><script id=facts type=application/ld+json></script>";
    let work = "main.href = '/posts/' + text; facts.text = JSON.stringify({ name: text });
        icon.href = 'data:,unread'; location.href = 'mailto:shop@example.com?subject=' + text;";
    let bugs = [
        ["unread", "read", "data:,read"],
        ["/posts/", "/post/", "/post/Hello"],
        ["name: text", "title: text", "title"],
        ["subject=", "body=", "body=Hello"],
    ];
    behind_a_rewrite(body, work, &bugs);
}

#[test]
fn how_often_and_how_another_site_or_program_is_opened() {
    let work = "open('mailto:shop@example.com');
        const link = { href: 'https://maps.example/' + text, target: '_blank', rel: 'noreferrer' };
        Object.assign(document.createElement('a'), link).click();";
    let bugs = [
        ["open('mailto", "location.href = 'mailto:shop@example.com'; open('mailto", "mailto:shop"],
        ["noreferrer", "noopener", "with no referrer"],
    ];
    behind_a_rewrite("", work, &bugs);
}

#[test]
fn how_an_animation_ends_and_how_the_page_is_printed() {
    let work = "go.animate({ opacity: 0.5 }, { duration: 900, fill: 'forwards' });
        const rules = Object.assign(document.createElement('style'), { media: 'print', textContent: '#go { display: none }' });
        document.head.append(rules);";
    let bugs = [[", fill: 'forwards'", "", "fill=forwards"], ["document.head.append(rules)", "", "pixels in print"]];
    behind_a_rewrite("", work, &bugs);
}

#[test]
fn how_things_are_stored_and_asked_for() {
    let work = "cookieStore.set({ name: 'seen', value: text, expires: Date.now() + 60000 });
        fetch('index.html', { headers: { 'If-None-Match': 'v1' } });
        indexedDB.open('shop').onupgradeneeded = ({ target }) => {
          target.result.createObjectStore('files', { autoIncrement: true }).put(new File([text], 'a.txt'), 1);
        };";
    let bugs = [
        [", expires: Date.now() + 60000", "", "max-age=60"],
        ["'If-None-Match': 'v1'", "", "if-none-match"],
        ["autoIncrement: true", "", "autoIncrement"],
        ["a.txt", "b.txt", "b.txt"],
    ];
    behind_a_rewrite("", work, &bugs);
}

#[test]
fn a_sound_may_be_made_in_another_way_and_must_stay_the_same() {
    let original = "go.onclick = function ring() {
          var bell = new Audio('bell.wav');
          bell.loop = true;
          bell.play().catch(function () {});
          new Audio(URL.createObjectURL(new Blob(['tone']))).play().catch(function () {});
        };";
    let rewrite = "function play(src, loop) {
          const sound = document.createElement('audio');
          sound.src = src;
          if (loop) sound.loop = true;
          sound.play().catch(() => {});
        }
        go.onclick = function ring() { play('bell.wav', true); play(URL.createObjectURL(new Blob(['to', 'ne']))); };";
    let bugs = [["bell.wav", "gong.wav", "gong.wav"], ["wav', true", "wav'", "it loops"], ["'ne'", "'n'", "3 bytes"]];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn settings_that_are_no_attributes() {
    let body = "<p id=host></p><p popover id=first></p><p popover id=second></p>";
    let work = "host.attachShadow({ mode: 'open', delegatesFocus: true }); go.popoverTargetElement = first;
        go.popoverTargetAction = 'hide'; history.scrollRestoration = 'manual';";
    let bugs = [
        [", delegatesFocus: true", "", "delegatesFocus"],
        ["= first", "= second", "popoverTargetElement"],
        ["history.scrollRestoration = 'manual'", "", "scrollRestoration"],
    ];
    behind_a_rewrite(body, work, &bugs);
}

#[test]
fn a_page_may_have_a_sandbox_that_runs_no_scripts() {
    let body = "<iframe id=box sandbox srcdoc=One></iframe><button id=go>Go</button>";
    let workspace = Workspace::app(body, "go.onclick = function fill() { box.srcdoc = 'Two'; };")
        .states(json!([{ "id": "a", "steps": [{ "click": "#go" }], "snapshot": "box.srcdoc" }]));
    let report = workspace.run(&["capture", "--bundle=public/bundle.js", "--json"]).exits(0).json();
    assert_eq!(report["snapshots"]["a"], "Two");
}

#[test]
fn a_rewrite_may_leave_defaults_out_and_spell_things_its_own_way() {
    let original = "var theme;
        function paint(name) { if (theme) out.classList.remove(theme); theme = name; out.classList.add(name); }
        function move(by) { out.append(by); }
        go.onclick = function start() {
          paint('dark');
          fetch('index.html', {});
          one.checked = 'checked';
          facts.text = '{ \"name\": \"Ada\" }';
          cookieStore.set('seen', 'yes');
          out.innerHTML = '<b onclick=\"move(-1)\">x</b>';
        };";
    let rewrite = "let theme;
        function paint(name) { out.classList.remove(theme); theme = name; out.classList.add(name); }
        function move(way) { out.append(way === 'back' ? -1 : 1); }
        const get = (url, options) => fetch(url, options);
        const tick = (box, { done }) => { box.checked = done; };
        go.onclick = function start() {
          paint('dark');
          get('index.html');
          tick(one, { done: true }); tick(two, {});
          facts.text = JSON.stringify({ name: 'Ada' });
          cookieStore.set({ name: 'seen', value: 'yes' });
          out.innerHTML = `<b onclick=\"move('back')\">x</b>`;
        };";
    let body = "<button id=go>Go</button><input type=checkbox id=one><input type=checkbox id=two>
        <script id=facts type=application/ld+json></script>";
    check(body, json!([{ "click": "#go" }]), [original, rewrite], &[]);
}
