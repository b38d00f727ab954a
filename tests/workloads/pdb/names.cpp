// names.cpp: functions whose decorated names use most of Microsoft's scheme.
// clang-format off
namespace outer::inner {
template <typename... Types> struct Box {
    Box() {}
    ~Box() {}
    template <typename Other> explicit Box(Other *) {}
    template <int count> void fill(Types...) const volatile {}
    static void make(Box, Box *, Box *, const Box &) {}
    explicit operator const char *() const { return nullptr; }
    bool operator<(const Box &) const & { return false; }
    bool operator<<=(int) && { return false; }
    void operator()(...) {}
    int operator[](unsigned long long) { return 0; }
    void operator->*(wchar_t) {}
    void operator,(char16_t) {}
    void operator delete[](void *) {}
};
template struct Box<int, Box<float, Box<>>>;
} // namespace outer::inner

using namespace outer::inner;
enum class Colour { red };
union Either;
struct Left { virtual void left(); };
struct Right { virtual void right(long double); };
struct Both : Left, Right { void right(long double) override; int field; };
struct Shared : virtual Right { Shared(); void right(long double) override; };
void Left::left() {}
void Right::right(long double) {}
void Both::right(long double) {}
Shared::Shared() = default;
void Shared::right(long double) {}

int global;
extern "C" { int _fltused; }
void pointers(int *const *, const volatile char *, void (*)(int, bool), int (&)[3][4]) {}
void members(int Both::*, void (Both::*)(long double), decltype(nullptr)) {}
void kinds(Colour, Either *, signed char, unsigned short, long, Colour, Either *) {}
void __stdcall standard(int) {}
void __fastcall fast(int) {}
void __vectorcall vector(bool) {}
extern "C" void __stdcall c_standard(int, int) {}
extern "C" void __fastcall c_fast(int) {}
extern "C" void __vectorcall c_vector(int) {}
extern "C" void c_plain() {}
extern "C" void _c_underscored() {}
template <auto value> auto deduced() { return 1; }
template <int *address, typename Signature, long long number> void values() {}

inline int local(int x)
{
    struct Inside { static int get() { return 1; } };
    return [x](short y) { return x + y; }(1) + Inside::get();
}

extern "C" void start()
{
    Box<char>(&global).fill<-300>('a');
    values<&global, int(char), 1LL << 40>();
    global = deduced<7>() + local(1);
}
