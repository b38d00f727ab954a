// regex.cpp: a short file that keeps a compiler busy, deep in its own recursion.
#include <iostream>
#include <regex>
#include <string>

template <typename Char>
static size_t count_words(const std::basic_string<Char> &text, const Char *pattern)
{
    using Matches = std::regex_iterator<typename std::basic_string<Char>::const_iterator>;
    const std::basic_regex<Char> word(pattern);
    return std::distance(Matches(text.begin(), text.end(), word), Matches()) +
           std::regex_replace(text, word, text).size() + std::regex_match(text, word);
}

int main(int argc, char **argv)
{
    try {
        std::cout << count_words(std::string(argv[argc - 1]), "[a-z]+") << '\n';
#ifdef WIDE_TOO
        std::cout << count_words(std::wstring(L"one two"), L"[a-z]+") << '\n';
#endif
    } catch (const std::exception &) {
        return 1;
    }
}
