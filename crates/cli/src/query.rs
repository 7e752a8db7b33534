//! `data` and `call`.

use std::io::Write;

use tfhost::Provider;
use tfschema::Kind;
use tftypes::{Type, Value, json};

use crate::arguments::{Call, Data};
use crate::{Result, input, print_json};

pub(crate) async fn data(Data { provider: configured, type_name, config }: Data) -> Result {
    let config = input::config(config.as_deref())?;
    let work = async |provider: &Provider| {
        let value = provider.read_data(&type_name, &config).await?;
        let block = &provider.schema_of(Kind::DataSource, &type_name).await?.block;
        if configured.target.json {
            print_json(&value)
        } else {
            Ok(writeln!(std::io::stdout(), "{}", block.show(&[], &value))?)
        }
    };
    configured.with(Kind::DataSource, &type_name, work).await
}

pub(crate) async fn call(Call { target, function, arguments }: Call) -> Result {
    let work = async |provider: &Provider| {
        let signature = provider.schema().await?.functions.get(&function);
        let read = |(index, text): (usize, &String)| match signature
            .and_then(|signature| signature.parameter(index))
        {
            Some(parameter) if parameter.ty != Type::String => json::decode_config(text.clone())
                .map_err(|error| format!("argument {} ({}): {error}", index + 1, parameter.name)),
            _ => Ok(Value::from(text.as_str())),
        };
        let arguments =
            arguments.iter().enumerate().map(read).collect::<std::result::Result<Vec<_>, _>>()?;
        let result = provider.call(&function, &arguments).await?;
        if target.json {
            print_json(&result)
        } else {
            Ok(writeln!(std::io::stdout(), "{result:#}")?)
        }
    };
    target.with(work).await
}
