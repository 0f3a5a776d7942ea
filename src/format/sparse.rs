//! A compact encoding for structs in which most fields keep their defaults, which are then not decoded one by one.

/// Implements serde's traits as a tuple: a number with a bit for each field that is not as in `default()`, then those
/// fields. It does not compile unless every field is listed.
macro_rules! sparse {
    ($type:ident { $($field:ident),* $(,)? }) => {
        const _: () = {
            use serde::de::{Deserialize, Deserializer, Error, SeqAccess, Visitor};
            use serde::ser::{Serialize, SerializeTuple, Serializer};

            const FIELDS: usize = [$(stringify!($field)),*].len();
            assert!(FIELDS <= u64::BITS as usize);

            impl Serialize for $type {
                fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    let (Self { $($field),* }, usual) = (self, Self::default());
                    let differ = [$(*$field != usual.$field),*];
                    let mut tuple = serializer.serialize_tuple(1 + FIELDS)?;
                    tuple.serialize_element(&differ.iter().rfold(0, |bits, &differs| bits << 1 | u64::from(differs)))?;
                    $(if *$field != usual.$field {
                        tuple.serialize_element($field)?;
                    })*
                    tuple.end()
                }
            }

            struct Fields;

            impl<'de> Visitor<'de> for Fields {
                type Value = $type;

                fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                    formatter.write_str(stringify!($type))
                }

                fn visit_seq<A: SeqAccess<'de>>(self, mut tuple: A) -> Result<$type, A::Error> {
                    let missing = || Error::missing_field(stringify!($type));
                    let (mut bits, mut value): (u64, _) = (tuple.next_element()?.ok_or_else(missing)?, $type::default());
                    $(
                        if bits & 1 == 1 {
                            value.$field = tuple.next_element()?.ok_or_else(missing)?;
                        }
                        bits >>= 1;
                    )*
                    if bits == 0 { Ok(value) } else { Err(missing()) }
                }
            }

            impl<'de> Deserialize<'de> for $type {
                fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    deserializer.deserialize_tuple(1 + FIELDS, Fields)
                }
            }
        };
    };
}

pub(super) use sparse;

#[cfg(test)]
mod tests {
    #[derive(Debug, Default, PartialEq)]
    struct Sample {
        name: String,
        count: usize,
        limit: Option<usize>,
    }

    sparse!(Sample { name, count, limit });

    #[test]
    fn only_the_fields_that_are_set_take_room() {
        let named = Sample { name: "ab".into(), ..Sample::default() };
        let limited = Sample { count: 5, limit: Some(0), ..Sample::default() };
        for (sample, bytes) in [(Sample::default(), &[0][..]), (named, b"\x01\x02ab"), (limited, &[6, 5, 1, 0])] {
            assert_eq!(postcard::to_allocvec(&sample).unwrap(), bytes);
            assert_eq!(postcard::from_bytes(bytes), Ok(sample));
        }
        assert!(postcard::from_bytes::<Sample>(&[2]).is_err() && postcard::from_bytes::<Sample>(&[8]).is_err());
    }
}
