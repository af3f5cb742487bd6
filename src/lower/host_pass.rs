use super::Plan;
use crate::cuda::Program;
pub fn lower_host_pass(_program: &Program) -> Plan {
    Plan::default()
}
