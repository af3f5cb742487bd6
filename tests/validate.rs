//! `hdpp validate`, through the real shim and a stand-in for the driver that interprets the PTX.

mod common;

use std::path::{Path, PathBuf};
use std::process::Command;

use common::{Project, Run, c_compiler, hdpp, nvcc, run};
use serde_json::{Value, json};

const KERNELS: &str = r#"#pragma clang force_cuda_host_device begin
inline unsigned twice(unsigned x) { return 2 * x; }
inline unsigned never(unsigned x) { return x / 3; }
struct Shape { virtual unsigned sides() const { return 0; } };
struct Square : Shape { Square() : count(4) {} unsigned sides() const override { return count; } unsigned count; };
template <class T> constexpr T next(T x) { return x + 1; }
#pragma clang force_cuda_host_device end
static_assert(next(1) == 2, "tracing keeps constants");
__global__ void pick(unsigned seed, unsigned long long *out) {
  Square square;
  const Shape &shape = square;
  *out = [&] { return seed > 100 ? never(seed) : next(twice(seed)) * shape.sides(); }();
}
struct Pair { float factor, offset; };
template <class T> __global__ void scale(T *values, Pair by) {
  T &value = values[blockIdx.x * blockDim.x + threadIdx.x];
  value = value * by.factor + by.offset;
}
template __global__ void scale(float *, Pair);
template __global__ void scale(int *, Pair);
template <class F> __global__ void each(F f) { f(); }
void launches(int *p) { each<<<1, 1>>>([=] { *p = 1; }); }
__global__ void traps() { __trap(); }
__global__ void strays(int *p) { p[1 << 20] = 1; }
__global__ void spins(volatile int *p) { while (!*p) {} }
"#;

const PICK: &str = "--from plan --kernel pick --arg u32:7 --arg out:8";

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The C compiler, with the toolkit's headers and `driver.h` on its path.
fn toolkit_compiler() -> Command {
    let said = run(Command::new(nvcc()).args(["-M", "-x", "cu", "/dev/null"])).ok().out;
    let prelude = said.split_whitespace().map(PathBuf::from).find(|path| path.ends_with("cuda_runtime.h")).unwrap();
    let mut command = c_compiler();
    command.args(["-std=gnu11", "-Wno-unused-parameter", "-Isrc/validate", "-I"]).arg(prelude.parent().unwrap());
    command
}

fn project() -> Project {
    let project = Project::new(&[("kernels.cu", KERNELS)]);
    run(toolkit_compiler()
        .args(["-shared", "tests/validate/stand_in.c", "-o"])
        .arg(project.path().join("libcuda.so.1")))
    .ok();
    project
}

fn emitted() -> Project {
    let project = project();
    assert_eq!(project.hdpp("validate kernels.cu --emit plan").ok().err, "");
    project
}

fn with_stand_in<'a>(command: &'a mut Command, project: &Project) -> &'a mut Command {
    command.env("LD_LIBRARY_PATH", project.path()).env("STAND_IN_DEVICE", repository().join("scripts/ptxdevice.py"))
}

fn validate_failing(project: &Project, failure: &str, arguments: &str) -> Run {
    let mut command = hdpp(project.path());
    with_stand_in(&mut command, project).env("STAND_IN_FAIL", failure).arg("validate");
    // The interpreter is slow, and the machine may be loaded.
    if !arguments.contains("--timeout") {
        command.args(["--timeout", "600"]);
    }
    run(command.args(arguments.split(' ')))
}

fn validate(project: &Project, arguments: &str) -> Run {
    validate_failing(project, "", arguments)
}

fn change_predictions(project: &Project, change: impl FnOnce(&mut Value)) {
    let mut predictions = serde_json::from_str(&project.read("plan/predictions.json")).unwrap();
    change(&mut predictions);
    project.write("plan/predictions.json", predictions.to_string());
}

#[test]
fn the_shim_declares_what_the_toolkit_does() {
    run(toolkit_compiler().args(["-fsyntax-only", "tests/validate/signatures.c"])).ok();
    let project = Project::new(&[]);
    let header = std::fs::read_to_string("src/validate/driver.h").unwrap();
    project.write("signatures.c", std::fs::read("tests/validate/signatures.c").unwrap());
    for (right, wrong) in [("cuMemAlloc_v2", "cuMemAlloc"), ("(int *, int)", "(int *, long)"), (", 75)", ", 74)")] {
        project.write("driver.h", header.replace(right, wrong));
        run(toolkit_compiler().arg("-fsyntax-only").arg(project.path().join("signatures.c")))
            .fails_with("static assertion");
    }
}

#[test]
fn the_matrix_agrees_and_a_wrong_prediction_does_not() {
    let project = project();
    assert_eq!(project.hdpp("validate --emit plan").ok().err, "");
    let text = validate(&project, "--from plan").ok().out;
    insta::assert_snapshot!("matrix", text);
    for side in ["host", "device"] {
        let flip = |predictions: &mut Value| {
            let row = predictions["rows"].as_array_mut().unwrap().iter_mut().rfind(|row| row["side"] == side).unwrap();
            row["predicted"] = json!(3 - row["predicted"].as_u64().unwrap());
        };
        change_predictions(&project, flip);
        let result = validate(&project, "--from plan");
        assert_eq!((result.status, result.out.matches("<- differs").count()), (1, 1));
        change_predictions(&project, flip);
    }
}

#[test]
fn a_kernel_is_traced() {
    let project = project();
    insta::assert_snapshot!("trace", validate(&project, "kernels.cu --kernel pick --arg u32:7 --arg out:8").ok().out);
}

#[test]
fn a_function_that_runs_unpredicted_is_a_failure() {
    let project = emitted();
    change_predictions(&project, |predictions| {
        for kernel in predictions["kernels"].as_array_mut().unwrap() {
            kernel["reaches"].as_array_mut().unwrap().retain(|index| index != 0);
        }
    });
    let result = validate(&project, &format!("{PICK} --format json"));
    let report: Value = serde_json::from_str(&result.out).unwrap();
    assert_eq!((result.status, &report["agrees"]), (1, &json!(false)));
    let memory = "mapped: managed memory is unsafe here, so `--managed` maps the host's";
    assert_eq!(
        report["device"],
        json!({"name": "PTX interpreter", "architecture": "sm_90", "driver": report["device"]["driver"], "memory": memory})
    );
    assert_eq!(report["buffers"], json!([{"argument": 2, "type": "u64", "values": [60]}]));
    assert_eq!(
        report["functions"][0],
        json!({"name": "twice", "file": "kernels.cu", "line": 2, "predicted": false, "ran": true})
    );
}

#[test]
fn kernels_and_arguments_are_chosen_and_checked() {
    let project = emitted();
    let scale = "--from plan --kernel scale<float> --arg in:f32:1,2,3,4,5 --arg f32:2,0.5 --grid 2 --block 2";
    assert!(validate(&project, scale).ok().out.contains("argument 1, as f32: 2.5 4.5 6.5 8.5 5.0\n"));
    for (arguments, message) in [
        ("", "`scale<int>`"),
        (" --kernel scale", "`scale<float>`"),
        (" --kernel pick --arg u64:7 --arg out:8", "parameters of [4, 8] bytes"),
        (" --kernel pick --arg u8:256", "`256` is no u8"),
        (" --kernel pick --arg out:0", "a buffer has 1 to"),
    ] {
        let result = validate(&project, &format!("--from plan{arguments}"));
        assert!(result.status == 2 && result.err.contains(message), "{result:?}");
    }
    validate(&project, "--from nowhere").fails_with("cannot read `nowhere/predictions.json`");
}

#[test]
fn a_kernel_that_faults_or_spins_is_reported() {
    let project = emitted();
    validate(&project, "--from plan --kernel traps")
        .fails_with("`cuCtxSynchronize` failed with CUDA_ERROR_LAUNCH_FAILED");
    validate(&project, "--from plan --kernel strays --arg out:4").fails_with("CUDA_ERROR_ILLEGAL_ADDRESS");
    validate(&project, "--from plan --kernel spins --arg out:4 --timeout 0.1").fails_with("did not finish in 0.1 s");
    validate_failing(&project, "cuLaunchKernel:0", PICK).fails_with("the driver's process ended with signal");
    project.write("plan/module.ptx", project.read("plan/module.ptx") + "nonsense");
    validate(&project, PICK).fails_with("CUDA_ERROR_INVALID_PTX").fails_with("cannot parse `nonsense`");
}

#[test]
fn each_driver_error_is_named() {
    let project = emitted();
    let finding = "cuInit cuDriverGetVersion cuDeviceGet cuDeviceGetName cuDeviceGetAttribute";
    let running = "cuDevicePrimaryCtxRetain cuCtxSetCurrent cuModuleLoadDataEx cuMemAlloc_v2 cuMemcpyHtoD_v2 \
        cuModuleGetGlobal_v2 cuModuleGetFunction cuLaunchKernel cuCtxSynchronize cuMemcpyDtoH_v2";
    for (symbols, status) in [(finding, 3), (running, 1)] {
        for symbol in symbols.split(' ') {
            let result = validate_failing(&project, &format!("{symbol}:2"), PICK);
            let message = format!("`{}` failed with CUDA_ERROR_OUT_OF_MEMORY\n", symbol.trim_end_matches("_v2"));
            assert!(result.status == status && result.err.contains(&message), "{result:?}");
        }
    }
    validate_failing(&project, "cuMemAlloc_v2:4711", PICK).fails_with("failed with error 4711");
}

#[test]
fn only_a_module_that_recurses_gets_a_larger_stack() {
    let project = emitted();
    validate_failing(&project, "cuCtxSetLimit:2", PICK).ok();
    let recursive = "__device__ int depth(int *p, int n) { return n ? depth(p, p[n]) ^ depth(p, n - 1) * 3 : 1; }\n\
        __global__ void deep(int *p) { *p = depth(p, *p); }\n";
    project.write("deep.cu", recursive);
    validate_failing(&project, "cuCtxSetLimit:2", "deep.cu --kernel deep --arg out:4")
        .fails_with("`cuCtxSetLimit` failed");
}

#[test]
fn a_driver_that_is_older_than_the_toolkit_gets_machine_code() {
    let project = project();
    let mut command = hdpp(project.path());
    with_stand_in(&mut command, &project).env("STAND_IN_VERSION", "11080");
    run(command.args(["validate", "kernels.cu", "--kernel", "traps"])).fails_with("a cubin for sm_90");
}

#[test]
fn no_driver_or_no_device_is_one_line_and_status_3() {
    let project = project();
    let expect = |result: Run, why: &str| {
        assert_eq!((result.status, &*result.out, result.err), (3, "", format!("hdpp: error: no GPU: {why}\n")));
    };
    expect(validate_failing(&project, "cuInit:100", "kernels.cu"), "`cuInit` failed with CUDA_ERROR_NO_DEVICE");
    project.write("libcuda.so.1", "not a library");
    expect(validate(&project, "--format json"), "the driver `libcuda.so.1` cannot be loaded");
}

#[test]
fn the_value_cases_can_run_through_the_driver() {
    let project = project();
    let mut command = Command::new("scripts/accept.py");
    command.args(["--gpu", "--hdpp", env!("CARGO_BIN_EXE_hdpp"), "tests/cases/lowering/throw_traps.cu"]);
    assert_eq!(run(with_stand_in(&mut command, &project)).ok().out, "1 passed, 0 failed\n");
}
