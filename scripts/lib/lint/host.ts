/** What Claude Code knows by name. It gains names over time, so only a near miss of one is ever an error. */
import { isNear } from "#kit/formats/json_documents.ts";

const words = (text: string): string[] => text.split(" ");

export const TOOLS = words(
  "Agent Task Bash BashOutput KillShell KillBash PowerShell Monitor Read Write Edit MultiEdit NotebookEdit NotebookRead Glob Grep LS LSP " +
    "WebFetch WebSearch Skill SlashCommand Workflow TodoWrite TodoRead AskUserQuestion EnterPlanMode ExitPlanMode EnterWorktree ExitWorktree " +
    "TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop TeamCreate TeamDelete SendMessage ToolSearch StructuredOutput " +
    "CronCreate CronDelete CronList ScheduleWakeup ListMcpResourcesTool ReadMcpResourceTool",
);

export const SKILL_KEYS = words(
  "name description when_to_use argument-hint arguments disable-model-invocation user-invocable allowed-tools disallowed-tools model " +
    "effort context agent hooks paths shell license compatibility metadata version hide-from-slash-command-tool",
);

export const AGENT_KEYS = words(
  "name description tools disallowedTools model effort maxTurns skills memory background isolation color initialPrompt hooks permissionMode mcpServers",
);

export const EVENTS = words(
  "PreToolUse PostToolUse PostToolUseFailure PostToolBatch PermissionRequest PermissionDenied UserPromptSubmit UserPromptExpansion Notification " +
    "Stop StopFailure SubagentStart SubagentStop SessionStart SessionEnd Setup PreCompact PostCompact ConfigChange InstructionsLoaded " +
    "TeammateIdle TaskCreated TaskCompleted WorktreeCreate WorktreeRemove CwdChanged FileChanged Elicitation ElicitationResult",
);

/** The known name that an unknown one was probably meant as. */
export const meantAs = (name: string, known: string[]): string | undefined =>
  known.includes(name) ? undefined : known.find((each) => isNear(name, each));
