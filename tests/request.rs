//! The library's interface for resolving and explaining.

mod common;

use common::Project;
use hdpp::reports::{FunctionTarget, Rule};
use hdpp::{Request, Side};

const HEADER: &str = "\
int pick(int);
__device__ int pick(long);
template <class T> __host__ __device__ int relay(T value) { return pick(value); }
";

fn project() -> Project {
    Project::new(&[
        ("relay.h", HEADER),
        ("main.cu", "#include \"relay.h\"\n__global__ void kernel() { relay(VALUE); }\n"),
    ])
}

#[test]
fn explains_a_header_for_both_sides() {
    let project = project();
    let request = Request::new(project.path().join("main.cu")).flags(["-DVALUE=1"]);
    let explanation = request.explain(project.path().join("relay.h"), 3, None).unwrap();
    assert!(explanation.sides_differ);
    let decision = &explanation.sides[1].decisions[0];
    assert_eq!(decision.winner().unwrap().function.target, Some(FunctionTarget::Device));
    assert_eq!(decision.candidates[0].loss.as_ref().unwrap().rule, Rule::WrongSide);
}

#[test]
fn reads_the_toolkit_that_a_flag_names() {
    let project = Project::new(&[("main.cu", "__global__ void kernel(int *sum) { atomicAdd(sum, 1); }\n")]);
    let nvcc = common::nvcc().canonicalize().unwrap();
    let folders = ["../include", "../targets/x86_64-linux/include"].map(|folder| nvcc.with_file_name(folder));
    let include = folders.iter().find(|folder| folder.join("cuda_runtime.h").exists()).unwrap();
    let calls =
        Request::new(project.path().join("main.cu")).flags([format!("-I{}", include.display())]).calls(Side::Device);
    let call = calls.unwrap().into_iter().find(|call| call.place.file.ends_with("main.cu")).unwrap();
    assert!(call.callee.unwrap().file.unwrap().contains("device_atomic_functions"));
}

#[test]
fn a_preprocessor_error_is_an_error_in_plain_text() {
    let project = Project::new(&[("main.cu", "#error stop\n")]);
    let error = Request::new(project.path().join("main.cu")).calls(Side::Host).unwrap_err().to_string();
    assert!(error.contains("main.cu:1:2: error: ") && !error.contains('\x1b'), "{error}");
}
