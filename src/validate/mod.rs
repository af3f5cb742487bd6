//! Holding the resolver's predictions against a run on a GPU.
//!
//! A [`Plan`] is PTX with predictions. Making one needs nvcc and no GPU; running one needs a GPU and nothing
//! else. It is the built-in matrix of callers and overload sets, or a user's file with a trace in each function.

mod argument;
pub mod child;
mod driver;
mod matrix;
mod module;
mod report;
mod trace;

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::time::Duration;

pub use argument::Argument;
use module::Module;
pub use module::architecture_for;
pub use report::Report;
use serde::{Deserialize, Serialize};

use crate::diag::Failure;
use crate::files::{read_json, write_json};
use crate::launch::{Outcome, Settings};

const PREDICTIONS_FILE: &str = "predictions.json";

/// Which kernel of a file to launch, and how.
#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
pub struct Configuration {
    /// The kernel to launch, if the file has several
    #[arg(long, value_name = "NAME")]
    pub kernel: Option<String>,
    /// The next argument: TYPE:VALUE, out:BYTES or in:TYPE:VALUES
    #[arg(long = "arg", value_name = "ARGUMENT")]
    pub values: Vec<Argument>,
    /// The number of blocks [default: 1]
    #[arg(long, value_name = "N")]
    pub grid: Option<u32>,
    /// The number of threads in a block [default: 1]
    #[arg(long, value_name = "N")]
    pub block: Option<u32>,
}

impl Configuration {
    pub fn is_empty(&self) -> bool {
        self.kernel.is_none() && self.values.is_empty() && self.grid.is_none() && self.block.is_none()
    }

    /// With what is not given taken from `stored`.
    fn or(self, stored: &Self) -> Self {
        Self {
            kernel: self.kernel.or(stored.kernel.clone()),
            values: if self.values.is_empty() { stored.values.clone() } else { self.values },
            grid: self.grid.or(stored.grid),
            block: self.block.or(stored.block),
        }
    }
}

pub struct Plan {
    module: Module,
    predictions: Predictions,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Predictions {
    Matrix { rows: Vec<matrix::Row> },
    Trace(trace::Predictions),
}

/// What nvcc has said, and the plan if it has built one.
pub type Built = (Outcome, Option<Plan>);

impl Plan {
    /// `flags` are nvcc's.
    pub fn of_matrix(flags: Vec<OsString>, settings: &Settings) -> Result<Built, Failure> {
        matrix::build(flags, settings)
    }

    /// `arguments` are nvcc's, the file among them.
    pub fn of_file(
        arguments: Vec<OsString>,
        configuration: Configuration,
        settings: &Settings,
    ) -> Result<Built, Failure> {
        trace::build(arguments, configuration, settings)
    }

    /// Adds machine code if the driver may be older than the toolkit. With no device, any driver may be.
    pub fn prepare_for(&mut self, device: Option<&driver::Device>) -> Result<(), Failure> {
        if device.is_none_or(|device| self.module.is_newer_than(device)) { self.module.assemble() } else { Ok(()) }
    }

    pub fn save(&self, folder: &Path) -> Result<(), Failure> {
        fs::create_dir_all(folder).map_err(Failure::io("make", folder))?;
        self.module.save(folder)?;
        write_json(&folder.join(PREDICTIONS_FILE), &self.predictions)
    }

    pub fn load(folder: &Path) -> Result<Self, Failure> {
        Ok(Self { predictions: read_json(&folder.join(PREDICTIONS_FILE))?, module: Module::load(folder)? })
    }

    pub fn run(self, configuration: Configuration, timeout: Duration) -> Result<Report, Failure> {
        match self.predictions {
            Predictions::Matrix { .. } if !configuration.is_empty() => {
                Err(Failure::Usage("the matrix takes no `--kernel`, `--arg`, `--grid` or `--block`".into()))
            }
            Predictions::Matrix { rows } => matrix::run(self.module, rows, timeout),
            Predictions::Trace(predictions) => predictions.run(self.module, configuration, timeout),
        }
    }
}
