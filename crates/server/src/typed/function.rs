use std::ops::Deref;

use async_trait::async_trait;
use tfschema::{Docs, Function, Parameter};
use tftypes::{Step, Value};

use super::{Typed, role};
use crate::runtime::FunctionHandler;
use crate::{Error, FieldType, Result};

/// A provider function. [`#[function]`](macro@crate::function) implements this.
pub trait ProviderFunction: 'static {
    /// The name in `provider::…::name()`.
    const NAME: &'static str;

    /// The parameters and the type of the result.
    fn signature() -> Function;

    /// The result. The number of arguments has been checked.
    fn call(arguments: &[Value]) -> impl Future<Output = Result<Value>> + Send;
}

#[async_trait]
impl<F: ProviderFunction> FunctionHandler for Typed<F, role::Function> {
    fn signature(&self) -> Function {
        F::signature()
    }

    async fn call(&self, arguments: &[Value]) -> Result<Value> {
        F::call(arguments).await
    }
}

/// A function's last parameter, when it takes any number of arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variadic<T>(pub Vec<T>);

impl<T> Deref for Variadic<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

fn docs(description: &'static str) -> Docs {
    Docs { description: description.into(), markdown: !description.is_empty(), deprecation: None }
}

#[doc(hidden)]
pub fn parameter<T: FieldType>(name: &'static str, description: &'static str) -> Parameter {
    let (allows_null, allows_unknown) = (T::INFO.nullable, T::INFO.computed);
    Parameter {
        name: name.into(),
        ty: T::INFO.ty(),
        allows_null,
        allows_unknown,
        docs: docs(description),
    }
}

#[doc(hidden)]
pub fn signature<T: FieldType>(
    parameters: Vec<Parameter>,
    variadic: Option<Parameter>,
    summary: Option<&'static str>,
    description: &'static str,
    deprecation: Option<&'static str>,
) -> Function {
    let first_paragraph =
        || description.split("\n\n").next().unwrap_or_default().replace('\n', " ").into();
    let summary = summary.map_or_else(first_paragraph, Into::into);
    // For a function, only a message says that it is deprecated.
    let deprecation = deprecation.map(|message| {
        if message.is_empty() { "This function is deprecated." } else { message }.into()
    });
    Function {
        parameters,
        variadic,
        returns: T::INFO.ty(),
        summary,
        docs: Docs { deprecation, ..docs(description) },
    }
}

#[doc(hidden)]
pub fn argument<T: FieldType>(arguments: &[Value], index: usize) -> Result<T> {
    let argument = arguments.get(index).unwrap_or(&Value::Null);
    let read = T::INFO.check(argument).and_then(|()| argument.to());
    read.map_err(|error| Error::pointed(error.within(Step::Index(index))))
}

#[doc(hidden)]
pub fn rest_of_arguments<T: FieldType>(arguments: &[Value], first: usize) -> Result<Variadic<T>> {
    (first..arguments.len())
        .map(|index| argument(arguments, index))
        .collect::<Result<_>>()
        .map(Variadic)
}
