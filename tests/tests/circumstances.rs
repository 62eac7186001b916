//! Bugs that the recorded run cannot show, and the same steps do under other circumstances.

use serde_json::{Value, json};
use tracepin_tests::Workspace;
use tracepin_tests::rewrite::{Bug, check, check_in};

const BUNDLE: &str = "public/bundle.js";
const BUTTON: &str = "<button id=go>Go</button>";

fn app(body: &str, original: &str, steps: Value) -> Workspace {
    Workspace::app(&format!("{body}<p id=out></p>"), original).states(json!([{ "id": "a", "steps": steps }]))
}

/// The rewrite must be `same`. With all the bugs at once, none may hide another.
fn check_together(workspace: &Workspace, rewrite: &str, bugs: &[Bug]) {
    check_in(workspace, rewrite, &[]);
    find_together(workspace, rewrite, bugs);
}

fn find_together(workspace: &Workspace, rewrite: &str, bugs: &[Bug]) {
    workspace.write(BUNDLE, rewrite);
    bugs.iter().for_each(|[from, to, _]| workspace.edit(BUNDLE, from, to));
    bugs.iter().fold(workspace.run(&["verify"]).exits(1), |run, [.., finding]| run.says(finding));
}

#[test]
fn a_date_stays_local_and_a_format_keeps_its_locale() {
    let original =
        "function parse(text) { var parts = text.split('-'); return new Date(parts[0], parts[1] - 1, parts[2]); }
        go.onclick = function show() { out.innerHTML = parse('2024-03-05').getDate() + ' ' + (1.5).toFixed(1); };";
    let rewrite = "const parse = (text) => new Date(`${text}T00:00`);
        go.onclick = function show() { out.innerHTML = parse('2024-03-05').getDate() + ' ' + (1.5).toLocaleString('en'); };";
    let bugs = [["T00:00", "", "in the time zone Pacific/Pago_Pago"], ["'en'", "", "1,5"]];
    check(BUTTON, json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn a_place_stays_one_in_the_page_and_the_change_needs_an_accept() {
    let code = "function top_(event) { return event.clientY + scrollY; }
        function left(event) { return event.clientX + scrollX; }
        go.onclick = function show(event) { out.innerHTML = top_(event) + ',' + left(event); };";
    let states =
        json!([{ "id": "a", "steps": [{ "click": "#go" }] }, { "id": "b", "after": "a", "steps": [{ "wait": 1 }] }]);
    let workspace = Workspace::app(&format!("{BUTTON}<p id=out></p>"), code).states(states);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.edit(BUNDLE, " + scrollY", "");
    workspace.run(&["replay"]).exits(0);
    workspace.run(&["verify"]).exits(1).says("CHANGE top_").says("on a page that is scrolled");
    workspace.run(&["pin"]).exits(2).says("CHANGE top_");
    workspace.run(&["accept", "--function=top_", "--reason=In the window"]).exits(0);
    workspace.run(&["verify"]).exits(0);
    workspace.edit(BUNDLE, " + scrollX", "");
    workspace.run(&["verify"]).exits(1).says("CHANGE left");
}

#[test]
fn a_text_stays_text_and_an_error_is_still_told() {
    let original = "function fail() { out.innerHTML = 'Could not load'; }
        go.onclick = function find() {
          var request = new XMLHttpRequest();
          request.open('GET', 'found.json?q=' + encodeURIComponent(query.value));
          request.onload = function () {
            if (this.status !== 200) return fail();
            var found = JSON.parse(this.responseText);
            out.innerHTML = found.note;
            out.appendChild(document.createTextNode(found.title));
          };
          request.onerror = fail;
          request.send();
        };";
    let rewrite = "function fail() { out.innerHTML = 'Could not load'; }
        function show({ note, title }) { out.textContent = note; out.append(title); }
        go.onclick = function find() {
          const read = (response) => (response.ok ? response.json() : Promise.reject());
          fetch(`found.json?q=${encodeURIComponent(query.value)}`).then(read).then(show, fail);
        };";
    let states = json!([{ "id": "a", "steps": [{ "fill": "#query", "text": "milk" }, { "click": "#go" }] }]);
    let workspace = Workspace::app(&format!("{BUTTON}<input id=query><p id=out></p>"), original).states(states);
    workspace.write("public/found.json", r#"{"note": "One hit: ", "title": "Milk"}"#);
    let first = [
        ["encodeURIComponent", "", "what is typed into #query"],
        ["out.append(title)", "out.innerHTML += title", "the field title of an answer"],
        ["response.ok ?", "response ?", "when GET /found.json gets the status 500"],
        [".then(show, fail)", ".then(show, (error) => error || fail())", "when GET /found.json reaches no server"],
    ];
    let second = [
        [
            "out.append(title)",
            "out.append(title); out.innerHTML += `<b title=\"${title.replace(/</g, '')}\"></b>`",
            "field title",
        ],
        ["Promise.reject()", "new Promise(() => {})", "#out text, when GET /found.json gets the status 500"],
    ];
    check_together(&workspace, rewrite, &first);
    find_together(&workspace, rewrite, &second);
}

#[test]
fn accepting_another_change_does_not_bury_one() {
    let code = "function address() { return 'index.html?q=' + encodeURIComponent(query.value); }
        go.onclick = function send() {
          fetch('index.html', { method: 'POST', body: JSON.stringify(query.value) });
          fetch(address());
        };
        undo.onclick = function clear() { out.textContent = 'Cleared'; };";
    let steps = json!([{ "fill": "#query", "text": "milk" }, { "click": "#go" }, { "click": "#undo" }]);
    let body = format!("{BUTTON}<button id=undo>Undo</button><input id=query><p id=out></p>");
    let workspace = Workspace::app(&body, code).states(json!([{ "id": "a", "steps": steps }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.edit(BUNDLE, "encodeURIComponent", "");
    workspace.edit(BUNDLE, "Cleared", "Gone");
    workspace.run(&["accept", "--function=undo.onclick", "--reason=Shorter"]).exits(0);
    workspace.run(&["verify"]).exits(1).says("CHANGE address").says("it is not encoded in a request");
}

#[test]
fn what_is_typed_need_not_be_tidy() {
    let original = "function word() { return query.value.trim().toLowerCase().replace(/ /g, '-'); }
        function amount() { return parseInt(count.value, 10) || 1; }
        go.onclick = function show() { out.textContent = amount() + ' ' + word(); };";
    let rewrite = "const word = () => query.value.trim().toLowerCase().replaceAll(' ', '-');
        const amount = () => Math.trunc(count.value) || 1;
        go.onclick = function show() { out.textContent = `${amount()} ${word()}`; };";
    let bugs = [
        ["replaceAll", "replace", "if what is typed has several words"],
        ["`${amount()}", "new RegExp(word()) && `${amount()}", "if what is typed has a bracket"],
        [".trim()", "", "if what is typed has spaces around it"],
        [".toLowerCase()", "", "if what is typed has other capitals"],
        ["Math.trunc", "Number", "CHANGE amount"],
        ["||", "??", "if what is typed is 0"],
    ];
    let steps = json!([{ "fill": "#query", "text": "milk" }, { "fill": "#count", "text": "3" }, { "click": "#go" }]);
    check_together(&app(&format!("{BUTTON}<input id=query><input id=count>"), original, steps), rewrite, &bugs);
}

#[test]
fn an_answer_may_have_gaps_and_the_storage_may_fail() {
    let original = "function visits() { try { return JSON.parse(localStorage.getItem('n')); } catch (e) { return 0; } }
        function save(n) { try { localStorage.setItem('n', n); } catch (e) { console.error('Not saved'); } }
        function line(item) { return item.title.length + (item.note || '') + (item.price || 'free'); }
        function show(found) { save(visits() + 1); out.textContent = found.items.map(line); }
        fetch('found.json').then(function (response) { return response.json(); }).then(show);";
    let rewrite = "const attempt = (work) => { try { return work(); } catch { return 0; } };
        const visits = () => attempt(() => JSON.parse(localStorage.getItem('n')));
        const save = (n) => attempt(() => localStorage.setItem('n', n));
        const line = ({ title, note, price }) => `${title.length}${note ?? ''}${price || 'free'}`;
        function show(found) { save(visits() + 1); out.textContent = found.items.map(line); }
        fetch('found.json').then((response) => response.json()).then(show);";
    let workspace = app("", original, json!([]));
    workspace.write("public/found.json", r#"{"items": [{"title": "Milk", "note": "Oat", "price": 2}]}"#);
    let bugs = [
        [" ?? ''", "", "if an answer has null for note and price"],
        ["price ||", "price ??", "if an answer has 0, false or empty for note and price"],
        ["attempt(() => JSON", "(JSON", "if a stored value is no JSON"],
        ["attempt(() => localStorage", "(localStorage", "if the storage is full"],
    ];
    check_together(&workspace, rewrite, &bugs);
}

#[test]
fn a_user_may_click_on_the_icon_say_no_press_another_key_or_have_resized() {
    let original = "go.onclick = function remove() { if (confirm('Sure?')) out.textContent = out.offsetWidth; };
        go.onkeydown = function close(event) { if (event.keyCode === 27) { event.preventDefault(); out.textContent = ''; } };";
    let rewrite = "const ask = (text) => confirm(text);
        const remove = () => { if (ask('Sure?')) out.textContent = `${out.offsetWidth}`; };
        document.addEventListener('click', (event) => event.target.closest('#go') && remove());
        go.onkeydown = function close(event) {
          if (event.key !== 'Escape') return;
          event.preventDefault();
          out.textContent = '';
        };";
    let bugs = [
        ["closest", "matches", "if a click goes to another part of its element"],
        ["(text) =>", "async (text) =>", "if dialogs are dismissed"],
        ["if (event.key", "event.preventDefault(); if (event.key", "if the key is"],
        [
            "() => { if (ask('Sure?')) out.textContent = `${out.offsetWidth}`; }",
            "((width) => () => { if (ask('Sure?')) out.textContent = width; })(out.offsetWidth)",
            "after the window has grown",
        ],
    ];
    let body = "<button id=go><i>x</i> Remove it all</button><button>Other</button>";
    check_together(&app(body, original, json!([{ "click": "#go" }, { "press": "Escape" }])), rewrite, &bugs);
}

#[test]
fn a_key_is_tried_once_the_app_is_done_with_the_one_before() {
    let original = "var busy = false;
        function turn(by) { if (busy) return; busy = true; out.append(by); setTimeout(function () { busy = false; }, 400); }
        onkeydown = function (event) { if (event.keyCode === 37) turn(-1); if (event.keyCode === 39) turn(1); };";
    let rewrite =
        original.replace("keyCode === 37", "key === 'ArrowLeft'").replace("keyCode === 39", "key === 'ArrowRight'");
    let workspace = app("", original, json!([{ "press": "ArrowRight" }]));
    check_in(&workspace, &rewrite, &[["turn(-1)", "turn(1)", "if the key is ArrowLeft"]]);
}

#[test]
fn the_function_that_a_recorded_step_shows_at_fault_comes_first() {
    let original = "var step = 0;
        function twice(n) { return n + n; }
        function next() { if (twice(++step) > 2) finish(); }
        function finish() { location.hash = 'done'; }
        go.onclick = next;";
    let rewrite = "let step = 0;
        const twice = (n) => 2 * n;
        const next = () => [finish].slice(0, twice(++step) - 2).forEach((last) => last());
        const finish = () => { const where = '#done'; location.replace(where); };
        go.onclick = next;";
    let workspace = app(BUTTON, original, json!([{ "click": "#go" }]));
    let states = json!([{ "id": "a", "steps": [{ "click": "#go" }] }, { "id": "b", "steps": [{ "click": "#go" }, { "click": "#go" }] }]);
    let workspace = workspace.states(states);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.write(BUNDLE, rewrite);
    let found = workspace.run(&["verify", "--json"]).exits(1).json();
    let changes = found["differences"].as_array().unwrap();
    assert_eq!((&changes[0]["state"], &changes[0]["circumstantial"]), (&json!("b"), &Value::Null), "{found}");
    assert_eq!(changes[changes.len() - 1]["circumstantial"], true);
    assert!(changes.iter().all(|change| change["function"] == "finish"), "{found}");
}

#[test]
fn an_answer_that_comes_too_late_is_still_ignored() {
    let original = "var latest;
        query.oninput = function find() {
          var request = (latest = new XMLHttpRequest());
          request.open('GET', '/find?q=' + query.value);
          request.onload = function () { if (request === latest) out.textContent = request.responseText; };
          request.send();
        };";
    let rewrite = "query.oninput = async function find() {
          const { value } = query;
          const text = await (await fetch(`/find?q=${value}`)).text();
          if (value === query.value) out.textContent = text;
        };";
    let states = json!([{ "id": "a", "mocks": "mocks.json", "steps": [{ "fill": "#query", "text": "ab" }] }]);
    let workspace = Workspace::app("<input id=query><p id=out></p>", original).states(states);
    let mock =
        |url, body| json!({ "method": "GET", "url": url, "response": { "status": 200, "headers": [], "body": body } });
    let mocks = json!([mock("/find?q=a", "bWFueQ=="), mock("/find?q=ab", "b25l")]);
    workspace.write("mocks.json", mocks.to_string());
    check_in(&workspace, rewrite, &[["if (value === query.value)", "", "if the answer to /find?q=a comes last"]]);
}

#[test]
fn what_both_versions_do_off_the_recorded_path_is_no_change() {
    let original = "function fail(error) { out.textContent = error.message; }
        function show(found) { out.textContent = (found.ok && found.items || null).map(String); }
        try { localStorage.seen = 1; out.title = 'Saved'; } catch (e) {}
        try { JSON.parse('1'); } catch (e) {}
        fetch('found.json').then(function (response) { return response.json(); }).then(show).catch(fail);
        go.onclick = function leave() { if (confirm('Stay?')) out.title = ''; else location.href = 'other.html'; };";
    let rewrite = "const fail = (error) => { out.textContent = error.message; };
        const show = ({ ok, items }) => { out.textContent = [...(ok ? items : null)].map(String); };
        try { localStorage.setItem('seen', 1); out.title = 'Saved'; } catch {}
        fetch('found.json').then((response) => response.json()).then(show).catch(fail);
        go.onclick = function leave() { const stays = confirm('Stay?'); if (stays) out.title = ''; else location.href = 'other.html'; };";
    let workspace = app(BUTTON, original, json!([{ "click": "#go" }]));
    workspace.write("public/found.json", r#"{"ok": true, "items": [1]}"#);
    workspace.write("public/other.html", "<p>Bye</p>");
    check_in(&workspace, rewrite, &[]);
}

#[test]
fn an_action_may_come_once_too_often() {
    let original = "var page = 1, isTurning = false, isBusy = false, timer;
        function free() { isTurning = false; }
        next.onclick = function turn() {
          if (isTurning) { return; }
          isTurning = true;
          setTimeout(free, 300);
          if (page < 5) { page++; }
          out.textContent = page;
        };
        go.onclick = function pay() {
          if (isBusy) { return; }
          isBusy = true;
          fetch('index.html', { method: 'POST' }).then(function () { isBusy = false; });
        };
        function hide() { tell.title = ''; }
        tell.onclick = function show() { tell.title = 'Saved'; clearTimeout(timer); timer = setTimeout(hide, 2000); };";
    let rewrite = original
        .replace("if (page < 5) { page++; }", "page = Math.min(page + 1, 5);")
        .replace("function pay", "async function pay")
        .replace("fetch(", "await fetch(")
        .replace(".then(function () { isBusy = false; });", "; isBusy = false;");
    let bugs = [
        ["Math.min(page + 1, 5)", "page + 1", "CHANGE next.onclick"],
        ["if (isBusy) { return; }", "", "if each click and key comes twice"],
        ["clearTimeout(timer);", "", "#tell"],
    ];
    let body = format!("{BUTTON}<button id=next>Next</button><button id=tell>Tell</button>");
    let steps = json!([{ "click": "#next" }, { "click": "#go" }, { "click": "#tell" }]);
    check_together(&app(&body, original, steps), &rewrite, &bugs);
}

#[test]
fn a_new_use_counts_with_a_green_replay_and_where_only_an_earlier_state_is_red() {
    let code = "function word(item) { return item.text; }
        go.onclick = function show() { out.textContent = word({ text: query.value }); };";
    let states = json!([
        { "id": "a", "steps": [{ "fill": "#query", "text": "milk" }, { "click": "#go" }] },
        { "id": "b", "after": "a", "steps": [{ "wait": 1 }] },
    ]);
    let workspace = Workspace::app(&format!("{BUTTON}<input id=query><p id=out></p>"), code).states(states);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    let bug = ["; }\n", ".toLowerCase(); }\n", "if what is typed has other capitals"];
    find_together(&workspace, code, &[bug]);
    workspace.run(&["replay"]).exits(0);
    find_together(&workspace, &code.replace(".text;", ".name;").replace("text:", "name:"), &[bug]);
}

#[test]
fn a_use_in_another_place_does_not_make_up_for_a_lost_one() {
    let code = "var page = 1, last = 5;
        function word(name, note) { return name.trim() + '/' + note; }
        function turn() { if (page !== last) page++; }
        go.onclick = function show() { turn(); out.title = page + word(query.value, 'x'); };";
    let steps = json!([{ "fill": "#query", "text": "milk" }, { "click": "#go" }]);
    let workspace = app(&format!("{BUTTON}<input id=query>"), code, steps);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    let bugs = [
        [".trim() + '/' + note", " + '/' + note.trim()", "if what is typed has spaces around it"],
        ["page !== last", "page", "if each click and key is repeated"],
    ];
    find_together(&workspace, code, &bugs);
    workspace.run(&["replay"]).exits(0);
}

#[test]
fn a_comment_is_no_use() {
    let code = "// Stop if (page > 4).
        var page = 1;
        go.onclick = function turn() {
          page++;
          page = Math.min(page, 5);
          out.title = page;
        };";
    let workspace = app(BUTTON, code, json!([{ "click": "#go" }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.edit(BUNDLE, "// Stop if (page > 4).", "");
    workspace.run_without_chrome(&["verify"]).exits(0);
    find_together(&workspace, code, &[["page = Math", "// page = Math", "if each click and key is repeated"]]);
}

#[test]
fn a_shard_repeats_its_state_though_another_shard_has_the_tests() {
    let code = "var page = 1;
        function turn() { page = Math.min(page + 1, 5); out.textContent = page; }
        go.onclick = turn;
        out.onmouseover = function twice() { turn(); turn(); };";
    // The one with more calls is the larger to replay, and the one with more steps in Chrome.
    let states = json!([
        { "id": "a", "steps": [{ "hover": "#out" }] },
        { "id": "b", "steps": [{ "wait": 1 }, { "click": "#go" }] },
    ]);
    let workspace = Workspace::app(&format!("{BUTTON}<p id=out>1</p>"), code).states(states);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.edit(BUNDLE, "Math.min(page + 1, 5)", "page + 1");
    workspace.run(&["verify", "--shard=1/2"]).exits(1).says("in state b");
}

#[test]
fn a_user_may_try_again_after_a_failure() {
    let original = "var isBusy = false;
        function fail() { isBusy = false; }
        function done() { isBusy = false; }
        go.onclick = function save() { if (!isBusy) { isBusy = true; fetch('saved.json').then(done, fail); } };";
    let rewrite = "let isBusy = false;
        go.onclick = async function save() {
          if (isBusy) return;
          isBusy = true;
          try { await fetch('saved.json'); } catch { return; } finally { isBusy = false; }
        };";
    let workspace = app(BUTTON, original, json!([{ "click": "#go" }]));
    workspace.write("public/saved.json", "{}");
    check_in(&workspace, rewrite, &[]);
    workspace.write(BUNDLE, original.replacen("{ isBusy = false; }", "{}", 1));
    workspace.run(&["replay"]).exits(0);
    workspace.run(&["verify"]).exits(1).says("if the user tries again after a request reaches no server");
    let moved = ["done() {", "done(response) { if (response.ok)", "tries again after a request gets the status 500"];
    find_together(&workspace, original, &[moved]);
}

#[test]
fn a_click_may_miss_its_button_or_hit_the_dialog_on_a_backdrop() {
    let original = "pick.onclick = function choose() { out.textContent = 'Chosen'; };
        shade.onclick = function close(event) { if (event.target === shade) shade.hidden = true; };";
    let rewrite = "function choose({ target }) {
          if (target.closest('tbody')?.contains(target) && target.closest('button')) out.textContent = 'Chosen';
        }
        rows.addEventListener('click', choose);
        shade.onclick = function close(event) { if (event.target === event.currentTarget) shade.hidden = true; };";
    let bugs = [
        ["'button'", "'td'", "if a click misses its element"],
        ["?.", ".", "if clicks go to what is around their element"],
        ["event.target ===", "this ===", "if a click goes to another part of its element"],
    ];
    let body = "<table id=rows><thead><th>Name<tbody><td style='padding: 4px'><button id=pick>Pick</button></table>
        <div id=shade style='padding: 20px'><p>Sure?</p></div>";
    let steps = json!([{ "click": "#pick" }, { "click": "#shade", "at": [5, 5] }]);
    check_together(&app(body, original, steps), rewrite, &bugs);
}
