use proc_macro::TokenStream;

#[proc_macro]
pub fn shout(words: TokenStream) -> TokenStream {
    format!("{:?}", words.to_string().to_uppercase()).parse().unwrap()
}
