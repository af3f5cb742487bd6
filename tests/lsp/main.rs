//! `hdpp lsp`, through its standard input and output.

mod answers;
mod builds;
mod client;
#[path = "../common/mod.rs"]
mod common;
mod typing;

use client::{Client, brief, server};
use common::{Project, command, run};
use serde_json::json;

/// Its kernel reaches a host function on line 2.
const FAULTY: &str = "\
int host(int x) { return x; }
__host__ __device__ int both(int x) { return host(x); }
__global__ void kernel(int *out) { *out = both(1); }
";
const FAULT: &str = "2:host error wrong-side-call";

#[test]
fn the_server_ends_as_the_protocol_says() {
    let project = Project::new(&[]);
    for asks_first in [true, false] {
        let mut client = Client::new(&project);
        assert_eq!(client.request("textDocument/rename", json!({})).unwrap_err().code, -32601);
        assert_eq!(client.request("textDocument/hover", json!({ "position": 1 })).unwrap_err().code, -32602);
        client.notify("textDocument/didChange", json!("nonsense"));
        if asks_first {
            client.request("shutdown", json!(null)).unwrap();
            assert_eq!(client.request("textDocument/hover", json!({})).unwrap_err().code, -32600);
        }
        client.notify("exit", json!(null));
        assert_eq!(client.server.wait().unwrap().code(), Some(i32::from(!asks_first)));
    }
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "only a debug build can be made to panic")]
fn a_panic_ends_only_its_own_work() {
    let project = Project::new(&[]);
    let mut client = Client::of(&project, server(&project).env("HDPP_FAULT", "// panic"));
    let said = client.open("main.cu", "// panic\n");
    assert!(said[0]["message"].as_str().unwrap().starts_with("hdpp itself has failed"), "{said:?}");
    assert_eq!(brief(FAULTY, &client.change("main.cu", FAULTY)), [FAULT]);
}

/// The first text never ends, since the test holds the pipe that it includes, until the second has made it stale.
#[test]
fn stale_work_is_dropped() {
    let project = Project::new(&[("empty.h", "")]);
    project.run("mkfifo", "pipe.h").ok();
    let mut client = Client::new(&project);
    client.open("main.cu", "");
    client.start_change("main.cu", json!({ "text": "#ifdef __CUDA_ARCH__\n#include \"pipe.h\"\n#endif\n#include \"empty.h\"\n#include \"pipe.h\"\n" }));
    let pipe = std::fs::File::options().write(true).open(project.path().join("pipe.h")).unwrap();
    let place = json!({ "textDocument": { "uri": client.uri("main.cu") }, "position": { "line": 0, "character": 0 } });
    client.send("textDocument/hover", place);
    client.start_change("main.cu", json!({ "text": FAULTY }));
    // The server's reader takes no message before it has dealt with the one before, and these fill the pipe to it.
    (0..64).for_each(|_| client.notify("$/padding", json!({ "text": " ".repeat(1 << 14) })));
    drop(pipe);
    assert_eq!(client.response().unwrap_err().code, -32801);
    assert_eq!(brief(FAULTY, &client.of_last_version("main.cu")), [FAULT]);
}

#[test]
fn memory_does_not_grow_with_edits() {
    let project = Project::new(&[]);
    let mut client = Client::new(&project);
    let text = |round: usize| {
        let start = "template <class T> struct Box { T value; __host__ __device__ T get() const { return [&] { return value; }(); } };";
        let end = if round.is_multiple_of(3) { "void half() { both(\n" } else { "" };
        format!(
            "#include <utility>\n{start}\n{FAULTY}__global__ void k{round}(Box<char[{round} + 1]> *, Box<int> b) {{ std::move(b).get(); }}\n{end}"
        )
    };
    client.open("main.cu", &text(0));
    let mut resident_after = |rounds: std::ops::Range<usize>| {
        rounds.for_each(|round| assert!(!client.change("main.cu", &text(round)).is_empty()));
        let status = std::fs::read_to_string(format!("/proc/{}/status", client.server.id())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
        line.trim_end_matches("kB").trim().parse::<usize>().unwrap()
    };
    let (early, late) = (resident_after(0..100), resident_after(100..1100));
    assert!(late <= early + 3072, "{early} kB, and after 1,000 more edits {late} kB");
}

/// The setup is the one in the manual.
#[test]
#[ignore = "needs Neovim"]
fn neovim_shows_and_fixes_a_fault() {
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/editor.md")).unwrap();
    let setup =
        manual.split("```lua\n").find(|block| block.contains("start_client")).unwrap().split("```").next().unwrap();
    let project = Project::new(&[("init.lua", setup), ("test.lua", include_str!("neovim.lua"))]);
    project.write("main.cu", FAULTY.replace("return host", "return /* 😀 */ host").replace('\n', "\r\n"));
    let folder = std::path::Path::new(env!("CARGO_BIN_EXE_hdpp")).parent().unwrap().to_owned();
    let path =
        std::env::join_paths([folder].into_iter().chain(std::env::split_paths(&std::env::var_os("PATH").unwrap())));
    let mut neovim = command("nvim", project.path());
    neovim.env("PATH", path.unwrap()).env("HOME", project.path()).env("HDPP_NVCC", "/nowhere");
    run(neovim.args(["--headless", "-n", "-i", "NONE", "-u", "init.lua", "-c", "luafile test.lua"])).ok();
    assert!(project.read("main.cu").starts_with("__host__ __device__ int host(int x) { return x; }\r\n"));
}
