// The CUDA peers: CUB's device-wide algorithms and cuSPARSE's product of a matrix and a vector.
// `worker.rs` describes the requests. Any failure ends the process.
//
// Times are by the host's clock, around the calls and one wait, as they are for every other peer.

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <cuda_runtime.h>
#include <cusparse.h>

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <iostream>
#include <string>
#include <vector>

[[noreturn]] void fail(const std::string& why) {
    std::cerr << "peers.cu: " << why << std::endl;
    std::exit(1);
}

void check(cudaError_t status) {
    if (status != cudaSuccess) fail(cudaGetErrorString(status));
}

void check(cusparseStatus_t status) {
    if (status != CUSPARSE_STATUS_SUCCESS) fail(cusparseGetErrorString(status));
}

// An array on the device. Every item is four bytes.
struct Array {
    void* data;
    int len;

    size_t bytes() const { return size_t(len) * 4; }
    float* floats() const { return static_cast<float*>(data); }
    int* ints() const { return static_cast<int*>(data); }
    uint32_t* words() const { return static_cast<uint32_t*>(data); }

    void read(void* host) const { check(cudaMemcpy(host, data, bytes(), cudaMemcpyDeviceToHost)); }
};

using Call = std::function<void()>;

// One case: its device memory, the call to time, and the arrays that the call writes.
struct Trial {
    std::string folder;
    std::vector<void*> allocations;
    std::vector<Array> outputs;
    Call call;

    void clear() {
        for (void* allocation : allocations) check(cudaFree(allocation));
        allocations.clear();
        outputs.clear();
    }

    void* allocate(size_t bytes) {
        // Never null, which CUB would take for a question about the size of its scratch space.
        void* data = nullptr;
        check(cudaMalloc(&data, bytes > 0 ? bytes : 1));
        allocations.push_back(data);
        return data;
    }

    Array input(int index) {
        std::ifstream file(folder + "/in" + std::to_string(index), std::ios::binary | std::ios::ate);
        if (!file) fail("cannot open an input");
        std::vector<char> host(static_cast<size_t>(file.tellg()));
        if (!file.seekg(0).read(host.data(), host.size())) fail("cannot read an input");
        Array array{allocate(host.size()), int(host.size() / 4)};
        check(cudaMemcpy(array.data, host.data(), host.size(), cudaMemcpyHostToDevice));
        return array;
    }

    Array output(int len) {
        outputs.push_back(Array{allocate(size_t(len) * 4), len});
        check(cudaMemset(outputs.back().data, 0, outputs.back().bytes()));
        return outputs.back();
    }

    std::vector<std::vector<char>> read() const {
        std::vector<std::vector<char>> answer;
        for (const Array& array : outputs) {
            answer.emplace_back(array.bytes());
            array.read(answer.back().data());
        }
        return answer;
    }

    double seconds(int calls, bool read_back) const {
        auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < calls; i++) {
            call();
            if (read_back) read();
        }
        check(cudaDeviceSynchronize());
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }

    size_t save() const {
        auto answer = read();
        for (size_t index = 0; index < answer.size(); index++) {
            std::ofstream file(folder + "/out" + std::to_string(index), std::ios::binary);
            if (!file.write(answer[index].data(), answer[index].size())) fail("cannot write an output");
        }
        return answer.size();
    }

    // Makes a CUB algorithm the call, with its scratch space allocated once.
    void use_cub(std::function<cudaError_t(void*, size_t&)> algorithm) {
        size_t bytes = 0;
        check(algorithm(nullptr, bytes));
        void* scratch = allocate(bytes);
        call = [algorithm, scratch, bytes]() mutable { check(algorithm(scratch, bytes)); };
    }
};

void load_sum(Trial& trial) {
    Array x = trial.input(0), sum = trial.output(1);
    trial.use_cub([=](void* scratch, size_t& bytes) {
        return cub::DeviceReduce::Sum(scratch, bytes, x.floats(), sum.floats(), x.len);
    });
}

void load_scan(Trial& trial) {
    Array x = trial.input(0), totals = trial.output(x.len);
    trial.use_cub([=](void* scratch, size_t& bytes) {
        return cub::DeviceScan::InclusiveSum(scratch, bytes, x.words(), totals.words(), x.len);
    });
}

struct Below {
    float threshold;
    __host__ __device__ bool operator()(const float& item) const { return item < threshold; }
};

void load_filter(Trial& trial) {
    Array x = trial.input(0), kept = trial.output(x.len), count{trial.allocate(4), 1};
    Below below{};
    trial.input(1).read(&below.threshold);
    trial.use_cub([=](void* scratch, size_t& bytes) {
        return cub::DeviceSelect::If(scratch, bytes, x.floats(), kept.floats(), count.ints(), x.len, below);
    });
    // One call tells how long the output is.
    trial.call();
    count.read(&trial.outputs[0].len);
}

void load_sort(Trial& trial) {
    Array keys = trial.input(0), sorted = trial.output(keys.len);
    trial.use_cub([=](void* scratch, size_t& bytes) {
        return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys.words(), sorted.words(), keys.len);
    });
}

void load_sort_pairs(Trial& trial) {
    Array keys = trial.input(0), values = trial.input(1);
    Array sorted_keys = trial.output(keys.len), sorted_values = trial.output(keys.len);
    trial.use_cub([=](void* scratch, size_t& bytes) {
        return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.words(), sorted_keys.words(),
                                               values.words(), sorted_values.words(), keys.len);
    });
}

void load_sum_rows(Trial& trial) {
    Array values = trial.input(0), offsets = trial.input(1), sums = trial.output(offsets.len - 1);
    trial.use_cub([=](void* scratch, size_t& bytes) {
        return cub::DeviceSegmentedReduce::Sum(scratch, bytes, values.floats(), sums.floats(), sums.len,
                                               offsets.ints(), offsets.ints() + 1);
    });
}

// Analyses the matrix for each CSR algorithm, and keeps the one that then runs faster.
// The handle and the descriptors are small, and are left to the end of the process.
void load_matvec(Trial& trial) {
    Array values = trial.input(0), columns = trial.input(1), positions = trial.input(2);
    Array x = trial.input(3), y = trial.output(positions.len - 1);
    static const float one = 1, zero = 0;
    const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;

    cusparseHandle_t handle;
    cusparseDnVecDescr_t x_vector, y_vector;
    check(cusparseCreate(&handle));
    check(cusparseCreateDnVec(&x_vector, x.len, x.data, CUDA_R_32F));
    check(cusparseCreateDnVec(&y_vector, y.len, y.data, CUDA_R_32F));

    Call fastest;
    double least = 0;
    for (cusparseSpMVAlg_t algorithm : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2}) {
        // A descriptor remembers only its last analysis, so each algorithm has its own.
        cusparseSpMatDescr_t matrix;
        check(cusparseCreateCsr(&matrix, y.len, x.len, values.len, positions.data, columns.data, values.data,
                                CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
        size_t bytes = 0;
        check(cusparseSpMV_bufferSize(handle, plain, &one, matrix, x_vector, &zero, y_vector, CUDA_R_32F,
                                      algorithm, &bytes));
        void* scratch = trial.allocate(bytes);
        check(cusparseSpMV_preprocess(handle, plain, &one, matrix, x_vector, &zero, y_vector, CUDA_R_32F,
                                      algorithm, scratch));
        trial.call = [=]() {
            check(cusparseSpMV(handle, plain, &one, matrix, x_vector, &zero, y_vector, CUDA_R_32F,
                               algorithm, scratch));
        };
        trial.seconds(5, false);
        double seconds = trial.seconds(20, false);
        if (!fastest || seconds < least) {
            fastest = trial.call;
            least = seconds;
        }
    }
    trial.call = fastest;
}

void load(Trial& trial, const std::string& operation) {
    if (operation == "sum") return load_sum(trial);
    if (operation == "scan") return load_scan(trial);
    if (operation == "filter") return load_filter(trial);
    if (operation == "sort") return load_sort(trial);
    if (operation == "sort_pairs") return load_sort_pairs(trial);
    if (operation == "sum_rows") return load_sum_rows(trial);
    if (operation == "matvec") return load_matvec(trial);
    fail("no operation is named " + operation);
}

int main() {
    Trial trial;
    std::string request;
    while (std::cin >> request) {
        if (request == "load") {
            std::string operation;
            std::getline(std::cin >> operation >> std::ws, trial.folder);
            trial.clear();
            load(trial, operation);
            std::cout << 0 << std::endl;
        } else if (request == "time") {
            int calls = 0, read_back = 0;
            std::cin >> calls >> read_back;
            std::cout << trial.seconds(calls, read_back != 0) << std::endl;
        } else {
            std::cout << trial.save() << std::endl;
        }
    }
}
