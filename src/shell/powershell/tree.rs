//! PowerShell code as the reader gives it. Only what decides which commands run is kept.

use std::ops::Range;

pub type Block = Vec<Statement>;

pub enum Statement {
    Pipeline(Vec<PipelineStage>),
    Assignment(Box<Assignment>),
    /// Statements with `&&` or `||` between them. The link of the first is `And`.
    Chain(Vec<(ChainLink, Statement)>),
    /// Statements that surely run, such as those of `try`.
    Sequence(Block),
    /// Of its branches, the first whose condition holds is taken.
    Branches(Vec<ConditionalBlock>),
    Foreach {
        variable: String,
        list: Box<Statement>,
        body: Block,
    },
    Function {
        name: String,
        /// Where its code stands, without the braces.
        body: Range<usize>,
    },
    /// `exit` or `throw`, after which nothing runs.
    Exit {
        value: Option<Box<Statement>>,
        is_success: bool,
    },
    /// A statement that ends in `&`.
    Background(Box<Statement>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum ChainLink {
    And,
    Or,
}

pub struct ConditionalBlock {
    /// `None` for `else`.
    pub condition: Option<Block>,
    pub body: Block,
}

pub struct Assignment {
    pub target: Expression,
    /// `=`, or one such as `+=`.
    pub operator: &'static str,
    pub value: Statement,
    pub span: Range<usize>,
}

pub struct PipelineStage {
    pub action: StageAction,
    pub redirections: Vec<FileRedirection>,
    pub span: Range<usize>,
}

pub enum StageAction {
    Value(Expression),
    Command {
        name: Expression,
        arguments: Vec<WrittenArgument>,
    },
}

pub struct FileRedirection {
    pub file: Expression,
    /// It takes what the command prints, and not only its errors or warnings.
    pub takes_output: bool,
}

/// `value`, `-Name` or `-Name:value`.
pub struct WrittenArgument {
    /// The name after the dash.
    pub parameter: Option<String>,
    pub value: Option<Expression>,
}

pub struct Expression {
    pub kind: ExpressionKind,
    pub span: Range<usize>,
}

pub enum ExpressionKind {
    Text(String),
    /// Its name as written, such as `env:PATH`.
    Variable(String),
    /// `@name`, whose elements become arguments.
    Splat(String),
    /// The pieces of a string with variables in it.
    Joined(Vec<Expression>),
    /// `a + b`
    Sum(Vec<Expression>),
    /// `a, b`
    List(Vec<Expression>),
    /// `(…)`, `$(…)` or `@(…)`
    Group(Block),
    /// `{…}`
    Script(Block),
    /// `owner.name`, `owner::name` or, with arguments, the call of a method.
    Member {
        owner: Box<Expression>,
        name: String,
        arguments: Option<Box<Expression>>,
    },
    /// Anything else. Only running it would tell its value, but its parts may hold commands.
    Computed(Vec<Expression>),
}

impl Statement {
    /// A body that may or may not run.
    pub fn perhaps(condition: Block, body: Block) -> Self {
        let condition = Some(condition);
        Self::Branches(vec![ConditionalBlock { condition, body }])
    }

    pub fn of_value(value: Expression) -> Self {
        Self::Pipeline(vec![PipelineStage {
            span: value.span.clone(),
            action: StageAction::Value(value),
            redirections: Vec::new(),
        }])
    }
}
