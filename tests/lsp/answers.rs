//! Hovers, definitions, hints, the call hierarchy and quick fixes.

use serde_json::{Value, json};

use crate::client::{Client, covered, edited, position, server};
use crate::common::Project;

const TEXT: &str = "\
__host__ float halve(float x) { return x / 2; }
__device__ double halve(double x) { return x / 2; }
#pragma clang force_cuda_host_device begin
template <class T> T quarter(T x) { return halve(x) / 2; }
template <class T> struct Unused { T get(); };
#pragma clang force_cuda_host_device end
struct Pair { __device__ Pair operator+(Pair) { return {}; } };
__global__ void kernel(float *out) { *out = halve(*out) + quarter(*out); Pair() + Pair(); }
float on_host() { return quarter(1.f); }
";

fn places(locations: &Value) -> Vec<String> {
    locations.as_array().unwrap().iter().map(|location| covered(TEXT, &location["range"])).collect()
}

#[test]
fn a_hover_explains_a_call_or_a_function() {
    let project = Project::new(&[("main.cu", TEXT)]);
    let mut client = Client::new(&project);
    client.open("main.cu", TEXT);
    let mut hover = |word| client.ask("hover", "main.cu", TEXT, word)["contents"]["value"].as_str().map(String::from);
    let table = hover("alve(*out)").unwrap();
    assert!(
        table.contains("winner      #2 halve(double)") && table.contains("would choose #1 halve(float)"),
        "{table}"
    );
    let function = hover("quarter(T").unwrap();
    assert!(
        function.starts_with("`quarter`: **host-device** (pragma at ") && function.ends_with("`kernel` → `quarter`"),
        "{function}"
    );
    assert_eq!(hover("on_host").unwrap(), "`on_host`: **host** (default)\n\nNo kernel of this unit reaches it.");
    assert_eq!((hover("float *out"), hover("return x")), (None, None));
}

#[test]
fn a_definition_is_that_of_the_overload_that_wins() {
    let project = Project::new(&[]);
    let mut client = Client::new(&project);
    client.open("main.cu", TEXT);
    let mut definition = |word| places(&client.ask("definition", "main.cu", TEXT, word));
    assert_eq!(definition("halve(*out)"), ["2:halve"]);
    assert_eq!(definition("halve(x)"), ["2:halve", "1:halve"]);
    assert_eq!(definition("+ Pair()"), ["7:operator"]);
    assert_eq!(definition("out) +"), [""; 0]);
}

#[test]
fn hints_mark_forced_and_inferred_targets() {
    let project = Project::new(&[]);
    let hints = |mut client: Client, text: &str| {
        client.open("main.cu", text);
        let all = client.ask_all("inlayHint", "main.cu");
        assert!(all.iter().all(|hint| hint["label"] == "__host__ __device__"), "{all:?}");
        all.iter().map(|hint| hint["position"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(hints(Client::new(&project), TEXT), ["T quarter", "T get"].map(|word| position(TEXT, word)));
    let text = "int used();\nint unused() { return 1; }\nint used() { return 2; }\n__global__ void k() { used(); }\n";
    let inferred = hints(Client::of(&project, server(&project).arg("--infer")), text);
    assert_eq!(inferred, ["int used();", "int used() {"].map(|word| position(text, word)));
}

#[test]
fn the_hierarchy_goes_up_and_down() {
    let project = Project::new(&[]);
    let mut client = Client::new(&project);
    client.open("main.cu", TEXT);
    let item = client.ask("prepareCallHierarchy", "main.cu", TEXT, "quarter(1.f)")[0].clone();
    let mut calls = |method: &str, end: &str| {
        let all = client.request(&format!("callHierarchy/{method}Calls"), json!({ "item": item })).unwrap();
        let line = |call: &Value| {
            format!("{} at {}", covered(TEXT, &call[end]["range"]), covered(TEXT, &call["fromRanges"][0]))
        };
        all.as_array().unwrap().iter().map(line).collect::<Vec<_>>()
    };
    assert_eq!(calls("incoming", "from"), ["8:kernel at 8:quarter", "9:on_host at 9:quarter"]);
    assert_eq!(calls("outgoing", "to"), ["1:halve at 4:halve", "2:halve at 4:halve"]);
}

#[test]
fn each_quick_fix_mends_its_call() {
    let header =
        "int leaf();\r\n#define API inline\r\nAPI int top() { return leaf(); }\r\nint leaf() { return 1; }\r\n";
    let main = "#include \"lib.h\" // the library\r\n__global__ void k() { top(); }\r\n";
    let project = Project::new(&[("lib.h", header), ("main.cu", main)]);
    let mut client = Client::new(&project);
    client.open("main.cu", main);
    let fixes = client.ask_all("codeAction", "main.cu");
    let titles: Vec<_> = fixes.iter().map(|fix| fix["title"].as_str().unwrap()).collect();
    let region = "Put the `#include` that declares `top` in a `force_cuda_host_device` region";
    let both = ["Mark `top` and the functions that it calls `__host__ __device__`", "Mark `top` `__host__ __device__`"];
    assert_eq!(titles, [both[0], both[1], region]);
    let [of_header, of_main] = ["lib.h", "main.cu"].map(|name| client.uri(name));
    assert!(client.change("main.cu", &edited(main, &fixes[2]["edit"]["changes"][of_main])).is_empty());
    assert_eq!(client.change("main.cu", main).len(), 1);
    let marked = edited(header, &fixes[0]["edit"]["changes"][of_header]);
    assert_eq!(
        marked,
        header.replace("int leaf", "__host__ __device__ int leaf").replace("API int", "__host__ __device__ API int")
    );
    project.write("lib.h", marked);
    client.until("main.cu", 0);
}
