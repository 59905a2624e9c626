//! The sandbox on Linux. Landlock decides which files can be opened. Seccomp refuses the system
//! calls that reach beyond the sandbox without opening one.
//!
//! Both bind only the calling thread, and what it starts from then on.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetStatus, Scope, path_beneath_rules,
};
use rustix::process::{DumpableBehavior, set_dumpable_behavior};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, sock_filter,
};

use super::view::FileAccess;

/// Lowers the version of Landlock that is used, to try out what an older kernel does.
const VERSION_VARIABLE: &str = "DRYHOOK_LANDLOCK_ABI";
const NO_LANDLOCK: &str = "it needs Landlock: Linux 5.13 or later, with `landlock` in the \
    kernel's `lsm=` list; in a container, a seccomp profile that allows it, as Docker's does \
    from version 23";

/// The first versions of Landlock that govern truncating, and signals.
const WITH_TRUNCATE: i32 = 3;
const WITH_SIGNALS: i32 = 6;

const DEVICES: [&str; 5] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
];

/// It has this number on every architecture. Later calls have not been examined, and are refused.
const SYS_FCHMODAT2: i64 = 452;
const F_SETOWN_EX: u64 = 15;

const REFUSED_CALLS: &[i64] = &[
    // Sockets of any family. io_uring could open one by itself.
    libc::SYS_socket,
    libc::SYS_bind,
    libc::SYS_connect,
    libc::SYS_io_uring_setup,
    // Other processes, and what they do.
    libc::SYS_ptrace,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_pidfd_getfd,
    libc::SYS_perf_event_open,
    libc::SYS_inotify_add_watch,
    libc::SYS_fanotify_init,
    // What processes share without a file.
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_semget,
    libc::SYS_semop,
    libc::SYS_semtimedop,
    libc::SYS_semctl,
    libc::SYS_msgget,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_mq_open,
    libc::SYS_mq_unlink,
    libc::SYS_keyctl,
    libc::SYS_add_key,
    libc::SYS_request_key,
    // The kernel itself.
    libc::SYS_bpf,
    libc::SYS_syslog,
    libc::SYS_unshare,
    libc::SYS_setns,
];

/// These succeed and do nothing. No version of Landlock governs a file's metadata, and seccomp
/// cannot tell a real file from a copy. Refusing them would break `git`, `cp` and `touch`.
const IGNORED_CALLS: &[i64] = &[
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    SYS_FCHMODAT2,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    // Every process stays in the runner's session, by which it is found and stopped at the end.
    libc::SYS_setsid,
    // These can name any of the user's processes.
    libc::SYS_setpriority,
    libc::SYS_ioprio_set,
    libc::SYS_sched_setaffinity,
    libc::SYS_sched_setattr,
    libc::SYS_sched_setparam,
    libc::SYS_sched_setscheduler,
];

#[cfg(target_arch = "x86_64")]
const OLDER_IGNORED_CALLS: &[i64] = &[
    libc::SYS_chmod,
    libc::SYS_chown,
    libc::SYS_lchown,
    libc::SYS_utime,
    libc::SYS_utimes,
    libc::SYS_futimesat,
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER_IGNORED_CALLS: &[i64] = &[];

/// For each system call, the cases that a filter takes. Without any, it takes them all.
type CallRules = BTreeMap<i64, Vec<SeccompRule>>;

/// The version of Landlock to use. It fails if there is none.
pub fn landlock_version() -> Result<i32> {
    let cap = std::env::var(VERSION_VARIABLE).ok();
    let cap = cap.and_then(|cap| cap.parse().ok()).unwrap_or(WITH_SIGNALS);
    let version = (1..=cap.min(WITH_SIGNALS)).rfind(|version| is_supported(*version));
    version.ok_or_else(|| anyhow::anyhow!(NO_LANDLOCK))
}

fn is_supported(version: i32) -> bool {
    let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    ruleset(strict, version).is_ok()
}

fn ruleset(empty: Ruleset, version: i32) -> Result<Ruleset> {
    let abi = ABI::from(version);
    let ruleset = empty.handle_access(AccessFs::from_all(abi))?;
    if version < WITH_SIGNALS {
        return Ok(ruleset);
    }
    Ok(ruleset.scope(Scope::from_all(abi))?)
}

pub fn restrict_files(access: &FileAccess, version: i32) -> Result<()> {
    let abi = ABI::from(version);
    let reading = AccessFs::from_read(abi);
    let devices = AccessFs::ReadFile | AccessFs::WriteFile;
    let status = ruleset(Ruleset::default(), version)?
        .create()?
        .add_rules(path_beneath_rules(&access.readable, reading))?
        .add_rules(path_beneath_rules(DEVICES, devices))?
        .add_rules(path_beneath_rules(
            &access.writable,
            AccessFs::from_all(abi),
        ))?
        .restrict_self()?;
    ensure!(status.ruleset != RulesetStatus::NotEnforced, NO_LANDLOCK);

    // A script could otherwise open the runner's pipes in `/proc`.
    set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    // Root keeps its files, but none of its powers.
    let none = CapabilitySets {
        effective: CapabilitySet::empty(),
        permitted: CapabilitySet::empty(),
        inheritable: CapabilitySet::empty(),
    };
    Ok(set_capabilities(None, none)?)
}

pub fn restrict_calls(version: i32) -> Result<()> {
    let ignored = IGNORED_CALLS.iter().chain(OLDER_IGNORED_CALLS);
    apply(ignored.map(|call| (*call, Vec::new())).collect(), 0)?;
    apply(refused_calls(version)?, libc::EPERM)?;
    apply(unknown_ioctls()?, libc::ENOTTY)?;
    // Its flags lie where seccomp cannot see them. Callers fall back to `openat`.
    apply([(libc::SYS_openat2, Vec::new())].into(), libc::ENOSYS)?;
    Ok(seccompiler::apply_filter(&later_calls())?)
}

fn apply(rules: CallRules, error: i32) -> Result<()> {
    let filter = SeccompFilter::new(
        rules,
        SeccompAction::Allow,
        SeccompAction::Errno(error as u32),
        std::env::consts::ARCH.try_into()?,
    )?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}

fn refused_calls(version: i32) -> Result<CallRules> {
    use SeccompCmpOp::{Eq, MaskedEq, Ne};
    /// The bits of a socket's type that are no flags.
    const TYPE_BITS: u64 = 0xf;

    let refused = REFUSED_CALLS.iter();
    let mut rules: CallRules = refused.map(|call| (*call, Vec::new())).collect();
    // A pair of stream sockets is a pipe, but a datagram socket can send to any address.
    let pairs = vec![
        when(&[(0, Ne, libc::AF_UNIX as u64)])?,
        when(&[(1, MaskedEq(TYPE_BITS), libc::SOCK_DGRAM as u64)])?,
        when(&[(1, MaskedEq(TYPE_BITS), libc::SOCK_RAW as u64)])?,
    ];
    rules.insert(libc::SYS_socketpair, pairs);
    rules.insert(libc::SYS_prlimit64, vec![when(&[(0, Ne, 0)])?]);

    if version < WITH_TRUNCATE {
        rules.insert(libc::SYS_truncate, Vec::new());
        rules.insert(libc::SYS_openat, truncating_without_writing(2)?);
        #[cfg(target_arch = "x86_64")]
        rules.insert(libc::SYS_open, truncating_without_writing(1)?);
    }
    if version < WITH_SIGNALS {
        // Seccomp cannot tell whose a process is. That leaves the caller's own group, the signal
        // 0, which only asks, and the harmless one by which Go schedules its threads.
        rules.insert(libc::SYS_kill, vec![when(&[(0, Ne, 0), (1, Ne, 0)])?]);
        let to_threads = when(&[(2, Ne, libc::SIGURG as u64)])?;
        rules.insert(libc::SYS_tgkill, vec![to_threads]);
        rules.insert(libc::SYS_tkill, Vec::new());
        rules.insert(libc::SYS_rt_sigqueueinfo, Vec::new());
        rules.insert(libc::SYS_rt_tgsigqueueinfo, Vec::new());
        rules.insert(libc::SYS_pidfd_send_signal, Vec::new());
        let owners = vec![
            when(&[(1, Eq, libc::F_SETOWN as u64)])?,
            when(&[(1, Eq, F_SETOWN_EX)])?,
        ];
        rules.insert(libc::SYS_fcntl, owners);
    }
    Ok(rules)
}

/// `O_TRUNC` empties a file even in the two modes that ask for no right to write.
fn truncating_without_writing(flags_argument: u8) -> Result<Vec<SeccompRule>> {
    const MODE_BITS: u64 = 3;
    let truncate = libc::O_TRUNC as u64;
    let masked = SeccompCmpOp::MaskedEq(MODE_BITS | truncate);
    Ok(vec![
        when(&[(flags_argument, masked.clone(), truncate)])?,
        when(&[(flags_argument, masked, MODE_BITS | truncate)])?,
    ])
}

/// Any but those that only concern the descriptor. Others type into a terminal, or change a file
/// that is open for reading.
fn unknown_ioctls() -> Result<CallRules> {
    let harmless = [libc::FIONREAD, libc::FIONBIO, libc::FIOCLEX, libc::FIONCLEX];
    let is_none_of_them = harmless.map(|request| (1, SeccompCmpOp::Ne, u64::from(request as u32)));
    Ok([(libc::SYS_ioctl, vec![when(&is_none_of_them)?])].into())
}

/// The case in which each of these arguments, by its index, compares so with the value.
fn when(comparisons: &[(u8, SeccompCmpOp, u64)]) -> Result<SeccompRule> {
    let mut conditions = Vec::new();
    for (argument, comparison, value) in comparisons.iter().cloned() {
        let width = SeccompCmpArgLen::Dword;
        conditions.push(SeccompCondition::new(argument, width, comparison, value)?);
    }
    Ok(SeccompRule::new(conditions)?)
}

/// Answers as an older kernel would. This also covers the x32 numbers of all calls.
fn later_calls() -> BpfProgram {
    use libc::{BPF_ABS, BPF_JGT, BPF_JMP, BPF_LD, BPF_RET, BPF_W};

    let unknown = libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32;
    vec![
        instruction(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        instruction(BPF_JMP | BPF_JGT, SYS_FCHMODAT2 as u32, 1),
        instruction(BPF_RET, unknown, 0),
        instruction(BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
    ]
}

fn instruction(code: u32, operand: u32, skipped_if_false: u8) -> sock_filter {
    sock_filter {
        code: code as u16,
        jt: 0,
        jf: skipped_if_false,
        k: operand,
    }
}
