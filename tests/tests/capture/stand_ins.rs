//! A stand-in takes the place of every secret, and of nothing that the app needs as it is.

use serde_json::{Value, json};
use tracepin_tests::{Run, Workspace};

use super::serve_with;

/// `routes` is the source of an object: by path, a function from a request's body to the headers and the text.
fn served(page: &str, bundle: &str, routes: &str, steps: Value) -> Workspace {
    let states = json!({ "states": [{ "id": "a", "steps": steps, "snapshot": "out.textContent" }] });
    let page =
        format!("<meta charset=utf-8><p id=out></p><button id=go>Go</button>{page}<script src=bundle.js></script>");
    let workspace =
        Workspace::with(&[("page.html", &page), ("bundle.js", bundle), (".lab/state-dag.json", &states.to_string())]);
    let server = format!(
        "import fs from 'node:fs'; import http from 'node:http'; import {{ text }} from 'node:stream/consumers';
        const json = (value, more) => [{{ 'content-type': 'application/json', ...more }}, JSON.stringify(value)];
        const typed = (type, body) => [{{ 'content-type': type }}, body];
        const base64 = (value, encoding) => Buffer.from(JSON.stringify(value)).toString(encoding);
        const file = (type, name) => () => typed(type, fs.readFileSync(name));
        const routes = {{ '/': file('text/html', 'page.html'), '/bundle.js': file('text/javascript', 'bundle.js'), ...{routes} }};
        http.createServer(async (request, response) => {{
          const [headers, body] = routes[request.url.split('?')[0]]?.(await text(request)) ?? [];
          response.writeHead(200, headers).end(body);
        }}).listen(process.argv[2], '127.0.0.1');"
    );
    serve_with(&workspace, &server);
    workspace
}

fn pin(workspace: &Workspace, variables: &[(&str, &str)]) -> Run {
    Run::of(workspace.command(&["pin", "--bundle=bundle.js", "--json"]).envs(variables.iter().copied()))
}

#[track_caller]
fn assert_none_holds(workspace: &Workspace, texts: &[&str]) {
    for file in workspace.files(".lab/characterize") {
        let mut unzip = std::process::Command::new("gzip");
        let content = Run::of(unzip.arg("-dcf").arg(workspace.path(".lab/characterize").join(&file))).exits(0).stdout;
        texts.iter().for_each(|text| assert!(!content.contains(text), "{file} has {text}"));
    }
}

#[test]
fn a_token_is_found_in_each_form_that_servers_give_it() {
    let routes = r#"{
      '/nested': () => json({ token: { value: 'a1HIDDEN2nested' }, ticket: 'b1HIDDEN2ticket', session: { id: 'c1HIDDEN2session' } }),
      '/soap': () => typed('text/xml', '<a:Body><a:AuthToken kind="x">d1HIDDEN2element</a:AuthToken></a:Body>'),
      '/asmx': () => json({ d: JSON.stringify({ apiKey: 'e1HIDDEN2inner', password: 'HIDDEN1' }) }),
      '/form': () => typed('text/html', '<input value="f1HIDDEN2form" name="_csrf"><script>cfg = {"sesskey":"g1HIDDEN2h"}</script>'),
      '/oauth': () => json({ next: '/back?code=h1HIDDEN2code&state=1' }),
      '/stomp': () => typed('text/plain', 'CONNECTED\nauth-token:i1HIDDEN2frame\n\n'),
      '/jwt': () => json({ a: `${base64({ alg: 'none' }, 'base64url')}.${base64({ sid: 'j1HIDDEN2claim' }, 'base64url')}.c2lnbmF0dXJl1` }),
      '/list': () => json([['sk', 'test', 'm1HIDDEN2listed0000000000'].join('_')]),
      '/plain': () => json({ a: 'k1HIDDEN2cookie', b: 'l1HIDDEN2stored' }),
    }"#;
    let bundle = "var texts = {};
        go.onclick = async function load() {
          for (const path of ['nested', 'soap', 'asmx', 'form', 'oauth', 'stomp', 'jwt', 'list', 'plain']) texts[path] = await (await fetch(path)).text();
          const { a, b } = JSON.parse(texts.plain);
          document.cookie = 'k=' + a;
          localStorage.refreshToken = b;
          texts.claims = atob(JSON.parse(texts.jwt).a.split('.')[1]);
          out.textContent = Object.values(texts).join();
        };";
    let workspace = served("", bundle, routes, json!([{ "click": "#go" }]));
    pin(&workspace, &[]).exits(0);
    assert_none_holds(&workspace, &["HIDDEN"]);
}

#[test]
fn a_password_that_reads_as_words_is_replaced_and_a_label_is_not() {
    let routes = r#"{ '/me': () => json({
      user: { password: 'SuperGeheimWort' }, wifi: { passphrase: 'correct horse battery staple' }, mail: { pwd: 'otter' },
      login: { password: 'Kennwort', showPassword: 'Anzeigen' }, errors: { password: 'Unbekannt' },
      owner: { email: 'ada@shop.example', password: 'Grünkohl im Winter' }, db: { password: 'external' },
      users: { password: ['moet opgegeven zijn'] }, check: { password: 'weak' }, routes: { password: 'account/security' },
      password: 'sunshine', room: { password: { value: 'badger' } }, door: { password: 'My dog is called Rex' },
      passwords: { ada: 'walrus' }, rules: { password: 'Löwenzahn' },
    }), '/xml': () => typed('text/xml', '<password>kitten</password>'),
      '/yaml': () => typed('text/yaml', 'mail:\n  password: penguin\nerrors:\n  password: Unbekannt\n'),
      '/csv': () => typed('text/csv', 'name,password,api_key\nAda,flamingo,k3Jf9Qx7Lm2Z\n') }"#;
    let bundle = "go.onclick = async function load() {
          const { login, errors, users, check, routes } = (window.me = await (await fetch('me')).json());
          for (const type of ['xml', 'yaml', 'csv']) window[type] = await (await fetch(type)).text();
          out.textContent = [login.password, login.showPassword, errors.password, users.password, check.password, routes.password];
        };";
    let workspace = served("", bundle, routes, json!([{ "click": "#go" }]));
    let report = pin(&workspace, &[]).exits(0).json();
    assert_eq!(
        report["capture"]["snapshots"]["a"],
        "Kennwort,Anzeigen,Unbekannt,moet opgegeven zijn,weak,account/security"
    );
    assert_none_holds(
        &workspace,
        &["SuperGeheimWort", "battery", "otter", "im Winter", "kitten", "sunshine", "badger"],
    );
    assert_none_holds(&workspace, &["called Rex", "walrus", "wenzahn", "penguin", "flamingo", "k3Jf9Qx7Lm2Z"]);
}

#[test]
fn what_a_server_makes_of_a_secret_is_replaced_too() {
    let routes = r#"{
      '/php': (body) => typed('text/html', `<b>${body.replaceAll('&', '&amp;').replaceAll('"', '&quot;').replaceAll("'", '&#039;')}</b>`),
      '/jinja': (body) => typed('text/html', `<b>${body.replaceAll('&', '&amp;').replaceAll('"', '&#34;').replaceAll("'", '&#39;')}</b>`),
      '/lower': (body) => json(body.toLowerCase()),
      '/echo': (body) => json({ got: body }),
    }"#;
    let bundle = "async function post(path, body) { return (await fetch(path, { method: 'POST', body })).text(); }
        go.onclick = async function logIn() {
          const hash = [...secret.value].map((it) => it.charCodeAt(0).toString(8)).reverse().join('');
          await fetch('get?password=' + encodeURIComponent(secret.value));
          const echoes = [await post('php', secret.value), await post('jinja', secret.value), await post('lower', user.value)];
          document.body.insertAdjacentHTML('beforeend', echoes.join());
          out.textContent = [JSON.parse(await post('echo', hash)).got === hash, /[^ -~]/.test(secret.value)];
        };";
    let steps = json!([{ "fill": "#user", "text": "${env:USER}" }, { "fill": "#secret", "text": "${env:PASS}" }, { "click": "#go" }]);
    let workspace = served("<input id=user><input id=secret type=password>", bundle, routes, steps);
    let report =
        pin(&workspace, &[("USER", "Ada.Hidden@Shop.example"), ("PASS", "it's \"HIDDEN\" & ä")]).exits(0).json();
    assert_eq!(report["capture"]["snapshots"]["a"], "true,true");
    // The last is the password's `HIDDEN` in the app's hash.
    assert_none_holds(&workspace, &["HIDDEN", "ada.hidden", "116105104104111110"]);
}

#[test]
fn dates_words_and_encoded_settings_keep_their_values() {
    let routes = "{ '/me': () => json(
      { tokenExpiresAt: '2999-01-01T00:00:00Z', token_endpoint: '/oauth2/v1/token', title: 'Site administrator' },
      { 'set-cookie': ['role=administrator', 'zone=Europe%2FBerlin', `cart=${base64({ items: 2, key: 'a1HIDDEN2cart' }, 'base64')}`] },
    ) }";
    let bundle = "go.onclick = async function show() {
          const me = await (await fetch('me')).json();
          const { role, zone, cart } = Object.fromEntries(new URLSearchParams(document.cookie.replaceAll('; ', '&').replaceAll('+', '%2B')));
          out.textContent = [new Date(me.tokenExpiresAt) > new Date(), me.token_endpoint, me.title, role, zone, JSON.parse(atob(cart)).items];
        };";
    let steps = json!([{ "fill": "input", "text": "admin" }, { "click": "#go" }]);
    let workspace = served("<input type=password>", bundle, routes, steps);
    let report = pin(&workspace, &[]).exits(0).json();
    let shown = "true,/oauth2/v1/token,Site administrator,administrator,Europe/Berlin,2";
    assert_eq!(report["capture"]["snapshots"]["a"], shown);
    assert_none_holds(&workspace, &["HIDDEN"]);
}

#[test]
fn a_state_that_its_stand_ins_send_another_way_is_not_pinned() {
    let routes = "{ '/me': () => json({}, { 'set-cookie': ['plan=gold-2026-eu1', 'sid=a1HIDDEN2session'] }) }";
    let bundle = "go.onclick = async function show() {
          await fetch('me');
          document.title = [...document.cookie].reverse().join('');
          out.textContent = /plan=gold/.test(document.cookie) ? 'Gold' : 'Free';
        };";
    let workspace = served("", bundle, routes, json!([{ "click": "#go" }]));
    let refused = pin(&workspace, &[]).exits(1).says("runs otherwise on the stand-ins").says("\"Free\"");
    refused.says("plan (cookie)");
    assert_eq!(workspace.files("tests"), [""; 0]);

    workspace.edit("tracepin.toml", "[app]", "[secrets]\npublic = ['plan']\n[app]");
    assert_eq!(pin(&workspace, &[]).exits(0).json()["capture"]["snapshots"]["a"], "Gold");
    assert_none_holds(&workspace, &["HIDDEN", "NEDDIH"]);
}

#[test]
fn a_token_is_found_however_its_server_escapes_it() {
    let routes = r#"{
      '/login': () => json({ token: 'a1HIDDEN+2/escaped==' }),
      '/dotnet': () => typed('application/json', '{"seen":"a1HIDDEN\\u002B2\\/escaped=="}'),
      '/razor': () => typed('text/html', '<i title="a1HIDDEN&#x2B;2/escaped=="></i>'),
      '/config.js': () => typed('text/javascript', 'var settings = { apiKey: "b1HIDDEN2generated" };'),
    }"#;
    let bundle = "go.onclick = async function load() {
          const { token } = await (await fetch('login')).json();
          const { seen } = await (await fetch('dotnet')).json();
          out.innerHTML = await (await fetch('razor')).text();
          out.textContent = [seen === token, out.firstChild.title === token, settings.apiKey.length];
        };";
    let workspace = served("<script src=config.js></script>", bundle, routes, json!([{ "click": "#go" }]));
    assert_eq!(pin(&workspace, &[]).exits(0).json()["capture"]["snapshots"]["a"], "true,true,18");
    assert_none_holds(&workspace, &["HIDDEN"]);
}

#[test]
fn what_the_app_compares_with_a_value_of_its_own_stays_equal() {
    let routes = "{
      '/echo': (body) => json({ nonce: body }),
      '/login': () => json({ id: 'user-17', jwt: `${base64({ alg: 'none' }, 'base64url')}.${base64({ sub: 'user-17' }, 'base64url')}.c2lnbmF0dXJl1` }),
    }";
    let bundle = "go.onclick = async function logIn() {
          const nonce = crypto.randomUUID();
          const echo = await (await fetch('echo', { method: 'POST', body: nonce })).json();
          const { id, jwt } = await (await fetch('login')).json();
          out.textContent = [echo.nonce === nonce, JSON.parse(atob(jwt.split('.')[1])).sub === id];
        };";
    let workspace = served("", bundle, routes, json!([{ "click": "#go" }]));
    assert_eq!(pin(&workspace, &[]).exits(0).json()["capture"]["snapshots"]["a"], "true,true");
    assert_none_holds(&workspace, &["c2lnbmF0dXJl1"]);
}

#[test]
fn code_that_runs_only_on_the_real_secret_is_named() {
    let routes = "{ '/me': () => json({ token: 'live_a1HIDDEN2token' }) }";
    let bundle = "var isLive = false;
        function choose(token) { if (token.startsWith('live_')) isLive = true; }
        go.onclick = async function show() {
          const { token } = await (await fetch('me')).json();
          choose(token);
          out.textContent = 'In';
        };";
    let workspace = served("", bundle, routes, json!([{ "click": "#go" }]));
    pin(&workspace, &[]).exits(0).says("a part of choose in /bundle.js runs only on the real secrets");
    assert_none_holds(&workspace, &["HIDDEN"]);

    // The scene differs between any two stand-ins, so only the code tells that the app has gone another way.
    let bundle = bundle.replace("'In'", "isLive + [...token].reverse().join('')");
    let workspace = served("", &bundle, routes, json!([{ "click": "#go" }]));
    pin(&workspace, &[]).exits(1).says("a part of choose in /bundle.js does not run then");
}
