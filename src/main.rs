fn main() -> std::process::ExitCode {
    hdpp::run(std::env::args_os())
}
