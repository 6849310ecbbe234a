cp_add_test(spectrogram test_spectrogram.c reference.c)
cp_add_test_command(spectrogram_gpu test_spectrogram gpu)
cp_add_test(spectrogram_command test_command.c reference.c LIBRARIES cp_run cp_io)

if(COLLAPARTE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  cp_add_test(spectrogram_cuda test_cuda.cu reference.c LIBRARIES CUDA::cufft)
  set_target_properties(test_spectrogram_cuda PROPERTIES CUDA_STANDARD 17)
endif()
