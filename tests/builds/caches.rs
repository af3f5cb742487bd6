//! ccache and sccache, each with a folder, and a server, that belong to one test.

use std::net::TcpListener;
use std::os::unix::fs::symlink;

use super::common::{Run, run};
use super::*;

struct Cached {
    project: Project,
    tool: PathBuf,
    port: u16,
}

impl Cached {
    fn new(tool: PathBuf) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let cached = Self { project: project(), tool, port };
        cached.project.write("empty.conf", "");
        if cached.is_sccache() {
            run(&mut cached.command(&cached.tool, "--start-server")).ok();
        }
        cached
    }

    fn is_sccache(&self) -> bool {
        self.tool.ends_with("sccache")
    }

    fn command(&self, program: impl AsRef<std::path::Path>, arguments: &str) -> Command {
        let mut command = command(&self.project, program, arguments);
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().contains("CCACHE_")) {
            command.env_remove(name);
        }
        let [store, configuration] = ["store", "empty.conf"].map(|name| self.project.path().join(name));
        command.env("CCACHE_DIR", &store).env("CCACHE_CONFIGPATH", &configuration);
        command.env("SCCACHE_DIR", &store).env("SCCACHE_CONF", &configuration);
        command.env("SCCACHE_SERVER_PORT", self.port.to_string()).env("SCCACHE_IDLE_TIMEOUT", "600");
        command
    }

    /// Hits and misses so far.
    fn counts(&self) -> [u64; 2] {
        if self.is_sccache() {
            let text = run(&mut self.command(&self.tool, "--show-stats --stats-format=json")).ok().out;
            let json: serde_json::Value = serde_json::from_str(&text).unwrap();
            let counts = |name: &str| json["stats"][name]["counts"].as_object().unwrap();
            return ["cache_hits", "cache_misses"].map(|name| counts(name).values().flat_map(|n| n.as_u64()).sum());
        }
        let text = run(&mut self.command(&self.tool, "--print-stats")).ok().out;
        let rows = || text.lines().filter_map(|line| line.split_once('\t'));
        [&["direct_cache_hit", "preprocessed_cache_hit"][..], &["cache_miss"]]
            .map(|names| rows().filter(|row| names.contains(&row.0)).map(|row| row.1.parse::<u64>().unwrap()).sum())
    }

    /// Builds `out.o`, and says whether nothing had to be compiled.
    fn build_with(&self, hdpp: impl AsRef<std::path::Path>, options: &str, flags: &str) -> (Run, bool) {
        _ = fs::remove_file(self.project.path().join("out.o"));
        let before = self.counts();
        let arguments = format!("{options} '{}' nvcc {flags} -o out.o", self.tool.display());
        let (result, after) = (run(&mut self.command(hdpp, &arguments)), self.counts());
        assert_eq!(self.project.path().join("out.o").exists(), result.status == 0, "{result:?}");
        (result, after[0] > before[0] && after[1] == before[1])
    }

    #[track_caller]
    fn hits(&self, options: &str, flags: &str) -> bool {
        let (result, hits) = self.build_with(HDPP, options, &format!("--no-compress {flags}"));
        assert_eq!(result.ok().err, "");
        hits
    }

    #[track_caller]
    fn assert_kernel_has(&self, number: &str) {
        assert!(self.project.read("out.o").contains(&format!(", {number};")), "the kernel lacks {number}");
    }

    #[track_caller]
    fn assert_refused(&self, options: &str, flags: &str) {
        self.build_with(HDPP, options, flags).0.fails_with("error: ").fails_with("lookup");
    }
}

impl Drop for Cached {
    fn drop(&mut self) {
        if self.is_sccache() {
            _ = self.command(&self.tool, "--stop-server").output();
        }
    }
}

fn hits_until_something_changes(cached: &Cached) {
    let project = &cached.project;
    project.write("options", "-O2 -DUNUSED");
    let flags = "--options-file options -MD -MT out.o -MF out.d -x cu -c main.cu";
    assert!(!cached.hits("", flags));
    fs::remove_file(project.path().join("out.d")).unwrap();
    assert!(cached.hits("", flags));
    cached.assert_kernel_has("7777");
    assert!(project.read("out.d").contains("lib.h"));

    // A cache that runs nvcc's steps sees the lowered text, so for it only a change to that is a change.
    let version = run(&mut cached.command(&cached.tool, "--version")).out;
    if version.starts_with("ccache") || version.starts_with("sccache 0.4.") {
        assert!(!cached.hits("--on-throw=trap", flags));
        install_changed_hdpp(project, "other-hdpp");
        let (result, hits) =
            cached.build_with(project.path().join("other-hdpp"), "", &format!("--no-compress {flags}"));
        assert!(result.status == 0 && !hits, "{result:?}");
    }
    project.write("lib.h", LIBRARY.replace("7777", "8888"));
    assert!(!cached.hits("", flags));
    cached.assert_kernel_has("8888");
}

fn refuses_every_time(cached: &Cached) {
    cached.project.write("lib.h", DROPPED_CALL);
    // The cache now holds an unverified object of this very source.
    cached.build_with(HDPP, "--audit=off", "-G -c bare.cu").0.ok();
    cached.assert_refused("", "-G -c bare.cu");
    cached.assert_refused("", "-G -c bare.cu");
}

fn repeats_edited_builds(cached: &Cached) {
    let constant = "struct Limits { static constexpr int top = 7777; };\ninline int same(const int &x) { return x; }\n\
        inline int scale(int x) { return x * same(Limits::top); }\n";
    cached.project.write("lib.h", constant);
    let lambda = "template <class F> __global__ void kernel(int *p, F f) { *p = f(*p); }\n\
        void launch(int *p) { kernel<<<1, 1>>>(p, [](int x) { return x * 7777; }); }\n";
    cached.project.write("lambda.cu", lambda);
    for flags in ["-c main.cu", "-c lambda.cu"] {
        assert!(!cached.hits("", flags));
        let first = cached.project.read("out.o");
        cached.hits("", flags);
        cached.assert_kernel_has("7777");
        assert!(cached.project.read("out.o") == first, "{flags} is compiled again");
    }
}

fn tells_kinds_of_output_apart(cached: &Cached) {
    cached.hits("", "-c main.cu");
    assert!(!cached.hits("", "-dc main.cu"));
    cached.build_with(HDPP, "", "-dc -dlto main.cu").0.ok();
    run(&mut cached.command(HDPP, &format!("'{}' nvcc -ptx main.cu", cached.tool.display()))).ok();
    assert!(cached.project.read("main.ptx").contains("7777"));
}

macro_rules! for_each_cache {
    ($($test:ident),*) => {$(
        mod $test {
            use super::*;

            #[test]
            #[ignore = "needs ccache"]
            fn ccache() {
                $test(&Cached::new(tool("ccache")));
            }

            #[test]
            #[ignore = "needs sccache"]
            fn sccache() {
                $test(&Cached::new(tool("sccache")));
            }
        }
    )*};
}

for_each_cache!(hits_until_something_changes, refuses_every_time, repeats_edited_builds, tells_kinds_of_output_apart);

#[test]
#[ignore = "needs ccache"]
fn a_change_that_only_a_later_pass_reads_is_seen() {
    let cached = Cached::new(tool("ccache"));
    let flags = "-gencode arch=compute_80,code=compute_80 -gencode arch=compute_90,code=compute_90 -c bare.cu";
    let library = |line: &str| {
        DROPPED_CALL.replace("return lookup", &format!("\n#if __CUDA_ARCH__ == 900\n{line}\n#endif\nreturn "))
    };
    cached.project.write("lib.h", library("x++;"));
    cached.build_with(HDPP, "", flags).0.ok();
    cached.project.write("lib.h", library("x = lookup(x);"));
    cached.assert_refused("", flags);
}

#[test]
#[ignore = "needs ccache"]
fn a_cache_that_poses_as_nvcc_is_stepped_over() {
    let cached = Cached::new(tool("ccache"));
    symlink(&cached.tool, cached.project.path().join("nvcc")).unwrap();
    run(&mut cached.command(HDPP, "./nvcc -c main.cu")).ok();
    assert_eq!(cached.counts(), [0, 0]);
}

#[test]
fn a_cache_needs_nvcc_after_it() {
    let result = project().hdpp("ccache g++ -c main.cu");
    assert!(result.status == 2 && result.err.contains("nvcc must follow `ccache`"), "{result:?}");
}
