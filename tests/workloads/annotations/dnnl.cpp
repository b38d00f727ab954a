// Runs one primitive of oneDNN seven times.
#include <dnnl.hpp>

int main() // NOLINT(bugprone-exception-escape): an abort fails the test, as it should.
{
    using namespace dnnl;
    engine cpu(engine::kind::cpu, 0);
    stream queue(cpu);
    memory::desc shape({256, 256}, memory::data_type::f32, memory::format_tag::ab);
    memory a(shape, cpu), b(shape, cpu), product(shape, cpu);
    matmul multiply(matmul::primitive_desc(matmul::desc(shape, shape, shape), cpu));
    for (int i = 0; i < 7; i++)
        multiply.execute(queue,
                         {{DNNL_ARG_SRC, a}, {DNNL_ARG_WEIGHTS, b}, {DNNL_ARG_DST, product}});
    queue.wait();
    return 0;
}
