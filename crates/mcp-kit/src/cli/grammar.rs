//! The command line's grammar, derived from the catalogue.

use clap::{Arg, ArgAction, Command, value_parser};
use clap_complete::Shell;
use serde_json::Value;

use crate::{
    Profile, Service,
    approval::CONFIRM_TOKEN,
    catalogue::AnyTool,
    schema::{self, Object},
    tool::Tier,
};

pub(super) const JSON: &str = "json";
pub(super) const YES: &str = "yes";

pub(super) fn build<S: Service>() -> Command {
    let profile = S::PROFILE;
    let flag = |name: &'static str, help: &'static str| {
        Arg::new(name)
            .long(name)
            .help(help)
            .action(ArgAction::SetTrue)
            // After a tool's own arguments.
            .display_order(100)
    };
    let catalogue = S::catalogue();
    // Every tool, so that help and completions work whatever the settings are.
    let tools = catalogue.tools.iter().map(tool_command);
    let call = Command::new("call")
        .about("Run one tool, under the same filters and guards as over MCP")
        .after_help("Exit codes: 0 success, 1 failure, 2 misuse.")
        .arg(flag(JSON, "Print the result as JSON").global(true))
        .arg(flag(YES, "Approve a guarded call without being asked").global(true))
        .subcommands(tools)
        .subcommand_required(true)
        .subcommand_value_name("TOOL")
        .subcommand_help_heading("Tools")
        .disable_help_subcommand(true);
    Command::new(profile.program)
        .version(profile.version)
        .about(profile.about)
        .after_help(settings_help(profile))
        .subcommand(
            Command::new("tools")
                .about("List the tools that the present settings register")
                .arg(flag(JSON, "Print their MCP definitions")),
        )
        .subcommand(call)
        .subcommands(
            catalogue
                .commands
                .iter()
                .map(|command| (command.grammar)().arg(flag(YES, "Answer any question with yes"))),
        )
        .subcommand(
            Command::new("doctor")
                .about("Check the settings and the way to the instance, changing nothing"),
        )
        .subcommand(
            Command::new("completions")
                .about("Print a shell's completion script")
                .arg(
                    Arg::new("shell")
                        .required(true)
                        .value_parser(value_parser!(Shell)),
                ),
        )
}

pub(super) fn completions<S: Service>(shell: Shell) -> String {
    // clap_complete's bash script finds no subcommand of a program with a hyphen in its name,
    // so it is made for another name, which only its `complete` lines then give up.
    let program = S::PROFILE.program;
    let name = match shell {
        Shell::Bash => program.replace('-', "_"),
        _ => program.to_owned(),
    };
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut build::<S>(), &name, &mut script);
    String::from_utf8_lossy(&script).replace(&format!(" {name}\n"), &format!(" {program}\n"))
}

/// The arguments that a shell can give. There, `--yes` takes the place of a token.
pub(super) fn arguments_of<S>(tool: &AnyTool<S>) -> impl Iterator<Item = (&str, &Object)> {
    schema::properties(&tool.input_rules).filter(|(name, _)| *name != CONFIRM_TOKEN)
}

fn tool_command<S>(tool: &AnyTool<S>) -> Command {
    let options = arguments_of(tool).map(|(name, rule)| {
        option(name, rule).required(schema::is_required(&tool.input_rules, name))
    });
    let tier = if tool.spec.tier == Tier::Extra {
        " (extra)"
    } else {
        ""
    };
    Command::new(tool.spec.name)
        .alias(tool.spec.name.replace('_', "-"))
        .about(format!("{}{tier}", tool.spec.title))
        .long_about(tool.spec.description)
        .after_help(
            "A value of - is read from stdin. For a list, repeat the option or give a JSON array.",
        )
        .hide(!tool.spec.on_command_line)
        .args(options)
}

/// Values stay text here: the dispatcher converts and checks them, as it does a model's.
fn option(name: &str, rule: &Object) -> Arg {
    let choices: Vec<_> = schema::strings(rule, "enum").collect();
    let item = rule.get("items").and_then(Value::as_object);
    let item_fields = item.into_iter().flat_map(schema::properties);
    let item_fields: Vec<_> = item_fields
        .map(|(name, _)| format!("\"{name}\":…"))
        .collect();
    let value_name = if !choices.is_empty() {
        choices.join("|")
    } else if !item_fields.is_empty() {
        format!("{{{}}}", item_fields.join(","))
    } else {
        schema::text(item.unwrap_or(rule), "type").to_uppercase()
    };
    let mut option = Arg::new(name.to_owned())
        .long(name.to_owned())
        .value_name(value_name)
        .help(schema::text(rule, "description").to_owned());
    if name.contains('_') {
        option = option.alias(name.replace('_', "-"));
    }
    match schema::text(rule, "type") {
        "boolean" => option.num_args(0..=1).default_missing_value("true"),
        "array" => option.num_args(1..).action(ArgAction::Append),
        // Text may well start with a dash, as a list item does.
        _ => option.allow_hyphen_values(true),
    }
}

fn settings_help(profile: &Profile) -> String {
    let token = profile
        .token
        .as_ref()
        .map(|token| ("TOKEN", format!("An access token, from {}", token.source)));
    let optional = [
        ("READ_ONLY", "true: only the read tools"),
        ("EXTRA_TOOLS", "true: add the extra tools"),
        (
            "ALLOW_TOOLS",
            "Tool names, prefixes such as get_*, or essential",
        ),
        ("DENY_TOOLS", "Tool names or prefixes to take away"),
        ("HEADERS", "A JSON object of headers for a proxy"),
        ("CA_FILE", "More certificate authorities, as a PEM file"),
        (
            "CLIENT_CERT_FILE",
            "A client certificate and its key, as a PEM file",
        ),
        (
            "INSECURE_TLS",
            "true: do not check the instance's certificate",
        ),
        (
            "HTTP_ADDR",
            "Serve MCP over HTTP here, such as 127.0.0.1:8080",
        ),
        ("HTTP_TOKEN", "The bearer token that HTTP clients must send"),
        (
            "HTTP_ALLOWED_HOSTS",
            "The host names under which HTTP is served",
        ),
        ("HTTP_PUBLIC_URL", "The address that HTTP clients use"),
        ("OAUTH_ISSUER", "The provider through which people sign in"),
        (
            "OAUTH_USERS",
            "The subjects or e-mail addresses that may enter",
        ),
        (
            "OAUTH_AUDIENCE",
            "The tokens' audience, if not the public address",
        ),
        ("LOG", "debug: a line for each call and request"),
    ];
    let lines: String = [(
        "URL",
        format!("The instance, such as {}", profile.example_url),
    )]
    .into_iter()
    .chain(token)
    .chain(
        profile
            .variables
            .iter()
            .chain(&optional)
            .map(|&(suffix, meaning)| (suffix, meaning.to_owned())),
    )
    .map(|(suffix, meaning)| (profile.variable(suffix), meaning))
    .chain([(
        "ELICITATION".to_owned(),
        "false: approve by token, not by dialog".to_owned(),
    )])
    .map(|(variable, meaning)| format!("\n  {variable:<31}{meaning}"))
    .collect();
    format!("With no command, it serves MCP on stdin and stdout.\n\nEnvironment:{lines}")
}
