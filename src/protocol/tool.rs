//! What is known of Claude Code's built-in tools. Only `tool_inputs` also names them.

use ToolKind::*;

use crate::shell::ShellLanguage;

/// The tool that a bare `command` stands for.
pub const BASH: &str = "Bash";
pub const POWERSHELL: &str = "PowerShell";
/// What the name of every MCP tool starts with.
pub const MCP_PREFIX: &str = "mcp__";

/// It runs a command too, so a matcher that means Bash also gets it.
pub const MONITOR: &str = "Monitor";

/// It starts a subagent.
pub const AGENT: &str = "Agent";
/// What `Agent` was called before. Matchers still know it by both names.
const OLD_AGENT: &str = "Task";

/// What a tool does, as far as rules can tell from its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolKind {
    /// Runs a `command` in bash or zsh.
    Shell,
    /// Runs such a `command` in the background, and reports its output line by line.
    Monitor,
    /// Runs a `command` in PowerShell.
    PowerShell,
    /// Replaces a file with its `content`.
    WriteFile,
    /// Replaces stretches of a file.
    EditFile,
    EditNotebook,
    ReadFile,
    /// Reads the files below its `path`.
    SearchFiles,
    /// Starts a subagent.
    Subagent,
    EnterPlanMode,
    ExitPlanMode,
    /// Moves the session into a worktree, or back.
    ChangeWorktree,
    /// Schedules a prompt.
    Schedule,
    /// Ends a background task or a schedule.
    StopTask,
    /// Gives the turn's result, and so ends it.
    FinalOutput,
    Other,
}

impl ToolKind {
    pub fn of(name: &str) -> Self {
        find(name).map_or(Other, |tool| tool.kind)
    }

    pub fn has_command(self) -> bool {
        self.language().is_some()
    }

    /// The language of its `command`, if it has one.
    pub fn language(self) -> Option<ShellLanguage> {
        match self {
            Shell | Monitor => Some(ShellLanguage::Bash),
            PowerShell => Some(ShellLanguage::PowerShell),
            _ => None,
        }
    }

    /// Whether the folder in which its command ends is that of the next call.
    pub fn keeps_folder(self) -> bool {
        matches!(self, Shell | PowerShell)
    }

    pub fn writes_file(self) -> bool {
        matches!(self, WriteFile | EditFile | EditNotebook)
    }

    pub fn reads_file(self) -> bool {
        matches!(self, ReadFile | SearchFiles)
    }
}

/// What a call can do besides returning a result.
#[derive(Clone, Copy, PartialEq)]
enum Impact {
    /// Nothing, and Claude Code starts such calls side by side.
    Concurrent,
    /// Nothing outside the conversation.
    Harmless,
    MayChange,
}

struct Tool {
    name: &'static str,
    kind: ToolKind,
    impact: Impact,
}

const fn tool(name: &'static str, kind: ToolKind, impact: Impact) -> Tool {
    Tool { name, kind, impact }
}

/// The built-in tools of every version since 1.0, in name order.
const TOOLS: &[Tool] = &[
    tool(AGENT, Subagent, Impact::Concurrent),
    tool("Artifact", Other, Impact::MayChange),
    tool("AskUserQuestion", Other, Impact::Harmless),
    tool(BASH, Shell, Impact::MayChange),
    tool("BashOutput", Other, Impact::Harmless),
    tool("CronCreate", Schedule, Impact::MayChange),
    tool("CronDelete", StopTask, Impact::MayChange),
    tool("CronList", Other, Impact::Harmless),
    tool("DesignSync", Other, Impact::MayChange),
    tool("Edit", EditFile, Impact::MayChange),
    tool("EndConversation", Other, Impact::MayChange),
    tool("EnterPlanMode", EnterPlanMode, Impact::Harmless),
    tool("EnterWorktree", ChangeWorktree, Impact::MayChange),
    tool("ExitPlanMode", ExitPlanMode, Impact::Harmless),
    tool("ExitWorktree", ChangeWorktree, Impact::MayChange),
    tool("Glob", Other, Impact::Concurrent),
    tool("Grep", SearchFiles, Impact::Concurrent),
    tool("KillBash", StopTask, Impact::MayChange),
    tool("KillShell", StopTask, Impact::MayChange),
    tool("LS", Other, Impact::Concurrent),
    tool("LSP", Other, Impact::Concurrent),
    tool("ListAgents", Other, Impact::Harmless),
    tool("ListMcpResourcesTool", Other, Impact::Harmless),
    tool(MONITOR, Monitor, Impact::MayChange),
    tool("MultiEdit", EditFile, Impact::MayChange),
    tool("NotebookEdit", EditNotebook, Impact::MayChange),
    tool("NotebookRead", ReadFile, Impact::Concurrent),
    tool("OfferChromeSetup", Other, Impact::MayChange),
    tool(POWERSHELL, PowerShell, Impact::MayChange),
    tool("Projects", Other, Impact::MayChange),
    tool("ProposeGoal", Other, Impact::MayChange),
    tool("ProposeSkills", Other, Impact::MayChange),
    tool("PushNotification", Other, Impact::MayChange),
    tool("Read", ReadFile, Impact::Concurrent),
    tool("ReadMcpResourceDirTool", Other, Impact::Harmless),
    tool("ReadMcpResourceTool", Other, Impact::Harmless),
    tool("ReadNotifications", Other, Impact::Harmless),
    tool("RefreshMcpTools", Other, Impact::Harmless),
    tool("RemoteTrigger", Other, Impact::MayChange),
    tool("ReportFindings", Other, Impact::Harmless),
    tool("ScheduleWakeup", Other, Impact::MayChange),
    tool("SendMessage", Other, Impact::MayChange),
    tool("ShowOnboardingRolePicker", Other, Impact::MayChange),
    tool("Skill", Other, Impact::Harmless),
    tool("SlashCommand", Other, Impact::MayChange),
    tool("StructuredOutput", FinalOutput, Impact::Harmless),
    tool(OLD_AGENT, Subagent, Impact::Concurrent),
    tool("TaskCreate", Other, Impact::Harmless),
    tool("TaskGet", Other, Impact::Harmless),
    tool("TaskList", Other, Impact::Harmless),
    tool("TaskOutput", Other, Impact::Harmless),
    tool("TaskStop", StopTask, Impact::MayChange),
    tool("TaskUpdate", Other, Impact::Harmless),
    tool("TeamCreate", Other, Impact::MayChange),
    tool("TeamDelete", Other, Impact::MayChange),
    tool("TodoWrite", Other, Impact::Harmless),
    tool("ToolSearch", Other, Impact::Concurrent),
    tool("WebFetch", Other, Impact::Concurrent),
    tool("WebSearch", Other, Impact::Concurrent),
    tool("Workflow", Other, Impact::MayChange),
    tool("Write", WriteFile, Impact::MayChange),
];

fn find(name: &str) -> Option<&'static Tool> {
    TOOLS.iter().find(|tool| tool.name == name)
}

/// The names of the built-in tools.
pub fn names() -> impl Iterator<Item = &'static str> {
    TOOLS.iter().map(|tool| tool.name)
}

/// The names of the built-in tools of some kinds. Monitor is left out, since Bash covers it.
pub fn names_of(is_wanted: impl Fn(ToolKind) -> bool) -> impl Iterator<Item = &'static str> {
    let wanted = TOOLS
        .iter()
        .filter(move |tool| is_wanted(tool.kind) && tool.name != MONITOR);
    wanted.map(|tool| tool.name)
}

pub fn is_built_in(name: &str) -> bool {
    find(name).is_some()
}

/// The server of an MCP tool.
pub fn mcp_server(name: &str) -> Option<&str> {
    let (server, _tool) = name.strip_prefix(MCP_PREFIX)?.split_once("__")?;
    Some(server)
}

/// The name under which hooks get a tool today.
pub fn current_name(name: &str) -> &str {
    if name == OLD_AGENT { AGENT } else { name }
}

/// The other name by which a matcher can mean the tool.
pub fn old_name(name: &str) -> Option<&'static str> {
    (name == AGENT).then_some(OLD_AGENT)
}

/// Whether Claude Code starts neighbouring calls of the tool side by side, whatever their input.
pub fn is_concurrent(name: &str) -> bool {
    find(name).is_some_and(|tool| tool.impact == Impact::Concurrent)
}

/// Whether a call of the tool itself leaves files and the world as they are.
pub fn changes_nothing(name: &str) -> bool {
    find(name).is_some_and(|tool| tool.impact != Impact::MayChange)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_in_name_order_since_matchers_are_written_from_it() {
        assert!(names().is_sorted());
    }

    #[test]
    fn nothing_is_assumed_of_an_unknown_tool() {
        assert_eq!(ToolKind::of("mcp__stock__lookup"), Other);
        assert!(!changes_nothing("mcp__stock__lookup"));
        assert!(!is_concurrent("mcp__stock__lookup"));
    }
}
