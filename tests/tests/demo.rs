//! The walk of `cargo xtask demo`.

use tracepin_tests::{Workspace, binary};

#[test]
fn the_demo_goes_green_red_and_green_again() {
    let workspace = Workspace::with(&[]);
    xtask::demo::walk(&xshell::Shell::new().unwrap(), binary(), workspace.root()).unwrap();
    assert!(workspace.read("tests/replay/Cart.list.test.mjs").contains("Cart.list()"));
}
