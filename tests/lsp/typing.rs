//! Diagnostics of text that is not saved, and not finished.

use serde_json::json;

use crate::client::{Client, brief, covered, position, server};
use crate::common::Project;
use crate::{FAULT, FAULTY};

#[test]
fn a_fault_comes_with_its_chain_and_goes_with_its_cause() {
    let project = Project::new(&[]);
    let mut client = Client::new(&project);
    let said = client.open("never saved.cu", FAULTY);
    assert_eq!(brief(FAULTY, &said), [FAULT]);
    let related = said[0]["relatedInformation"].as_array().unwrap();
    let places: Vec<_> = related.iter().map(|one| covered(FAULTY, &one["location"]["range"])).collect();
    assert_eq!(
        (places, &related[1]["message"]),
        (vec!["1:host".to_owned(), "3:both".into()], &json!("called by `kernel`"))
    );
    assert!(client.change("never saved.cu", &FAULTY.replace("both(1)", "1")).is_empty());
    client.change("never saved.cu", FAULTY);
    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": client.uri("never saved.cu") } }));
    client.until("never saved.cu", 0);
}

#[test]
fn positions_count_utf16_whatever_the_lines_end_in() {
    let project = Project::new(&[]);
    let mut client = Client::new(&project);
    let wide = FAULTY.replace("return host", "return /* é😀𝒳 */ host");
    let one_line = format!("\u{feff}{}", wide.replace('\n', " "));
    assert_eq!(brief(&one_line, &client.open("main.cu", &one_line)), ["1:host error wrong-side-call"]);
    for text in [wide.replace('\n', "\r\n"), format!("#line 70 \"other.cu\"\n{}", wide.replacen('\n', " ", 1))] {
        assert_eq!(brief(&text, &client.change("main.cu", &text)), [FAULT]);
        assert_eq!(covered(&text, &client.ask("definition", "main.cu", &text, "host(x)")[0]["range"])[2..], *"host");
        assert!(client.ask("hover", "main.cu", &text, "host(x)").to_string().contains("winner"));
        let range = json!({ "start": position(&text, "host(x)"), "end": position(&text, "(x); }") });
        client.start_change("main.cu", json!({ "range": range, "text": "int" }));
        assert!(client.of_last_version("main.cu").is_empty());
    }
}

#[test]
fn half_typed_code_silences_only_itself() {
    let project = Project::new(&[]);
    let mut client = Client::new(&project);
    client.open("main.cu", "");
    let frame = "\
#define CHECK(x) x
int host(int x) { return x; }
namespace outer {
__global__ void before() { host(1); }
OUTSIDE
struct Type {
public:
  MEMBER
  __device__ int member() { return host(2); }
};
__global__ void typed(Type type) {
  type.member();
  INSIDE
  host(3);
}
__global__ void after() { host(4); }
}
";
    let inside = [
        "int y",
        "int y =",
        "type.",
        "foo",
        "foo(",
        "foo(1, [",
        "CHECK(type",
        "if (type.member()",
        "if (true) {",
        "for (int i = 0; i <",
        "}",
        ")",
        "auto f = [&] {",
        "\"text",
        "std::",
        "Box<int",
        "while (",
        "@",
    ];
    let outside = [
        "int fo",
        "void f(",
        "void f() {",
        "void f() { if (1) { }",
        "struct Half {",
        "struct Half",
        "template <class T",
        "  }",
        "__device__ int f(int x",
        "using T =",
        "CHECK(",
        "#include \"missing.h\"",
        "#include <",
        "#if",
        "#defin",
    ];
    let members = ["int fi", "void f(", "void f() {", "Type("];
    let typed = [("INSIDE", &inside[..]), ("OUTSIDE", &outside), ("MEMBER", &members)];
    let mut silenced = Vec::new();
    for (place, half) in typed.iter().flat_map(|(place, all)| all.iter().map(move |half| (place, half))) {
        let text = frame.replace(place, half).replace("INSIDE", "").replace("OUTSIDE", "").replace("MEMBER", "");
        let (own, said) =
            (position(frame, place)["line"].as_u64().unwrap() + 1, brief(&text, &client.change("main.cu", &text)));
        let elsewhere: Vec<_> = said
            .iter()
            .filter(|one| !one.starts_with(&format!("{own}:")))
            .map(|one| one.replace(" error wrong-side-call", ""))
            .collect();
        if elsewhere != ["4:host", "9:host", "14:host", "16:host"] {
            silenced.push(format!("{place} `{half}`: {said:?}"));
        }
    }
    assert!(silenced.is_empty(), "{}", silenced.join("\n"));
}

#[test]
fn brackets_that_macros_balance_are_left_alone() {
    let project = Project::new(&[]);
    let text =
        format!("{FAULTY}#define BEGIN namespace a {{\nBEGIN\nvoid f() {{\n#if 0\n  if (1) {{\n#endif\n}}\n}}\n}}")
            .replace("}\n}\n}", "}\n}");
    assert_eq!(brief(&text, &Client::new(&project).open("main.cu", &text)), [FAULT]);
}

#[test]
fn a_missing_header_is_reported_until_it_appears() {
    let project = Project::new(&[("main.cu", "")]);
    let mut client = Client::new(&project);
    let text = format!(
        "{FAULTY}#include \"later.h\"\nLATER_HD int f() {{ return later(); }}\n__global__ void k() {{ f(); }}\n"
    );
    assert_eq!(brief(&text, &client.open("main.cu", &text)), ["4:\"later.h\" warning -", FAULT]);
    project.write("later.h", "#define LATER_HD __host__ __device__\nLATER_HD int later() { return 1; }\n");
    assert_eq!(brief(&text, &client.until("main.cu", 1)), [FAULT]);
}

#[test]
fn a_loop_or_a_transfer_that_needs_the_toolkit_is_not_judged_without_it() {
    let project = Project::new(&[]);
    let text = "\
int host(int x);
__global__ void kernel(int *out) { *out = host(1); }
__device__ int total;
void f(int *p) {
  cudaStream_t queue;
#pragma hdpp kernel for stream(queue)
  for (int i = 0; i < 9; i++) p[i] = i;
  cudaMemcpyToSymbol(total, p, 4);
}
";
    let mut client = Client::of(&project, server(&project).arg("--transfer"));
    assert_eq!(brief(text, &client.open("main.cu", text)), [FAULT]);
}

#[test]
fn a_header_that_is_not_saved_counts_for_its_unit_and_stays_out_of_the_cache() {
    let (saved, main) = ("inline int f() { return 1; }\n", "#include \"f.h\"\n__global__ void k() { f(); }\n");
    let project = Project::new(&[("f.h", saved), ("main.cu", main)]);
    let mut client = Client::new(&project);
    assert_eq!(client.open("main.cu", main).len(), 1);
    client.open("f.h", &format!("__device__ {saved}"));
    client.until("main.cu", 0);
    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": client.uri("f.h") } }));
    client.until("main.cu", 1);
    project.write("f.h", format!("__host__ __device__ {saved}"));
    client.until("main.cu", 0);
}
